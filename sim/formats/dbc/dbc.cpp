#include "sim/formats/dbc/dbc.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "sim/formats/dbc/statement.h"

namespace hilsense::dbc {
namespace {

constexpr std::uint32_t extended_flag = 0x8000'0000;

class DatabaseReader {
 public:
  Database read(std::string_view text) && {
    const std::vector<std::string_view> lines = split(text, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
      line_ = static_cast<int>(i + 1);
      Statement statement(lines[i]);
      const std::string_view keyword = statement.word();
      if (keyword == "CM_") i = end_of_comment(lines, i);
      subject_ = nullptr;
      try {
        read(keyword, statement);
      } catch (const InputError& problem) {
        if (subject_ != nullptr) note(subject_->message, line_, problem.what());
      }
    }
    Database database{{}, bitrate_};
    for (Draft& draft : drafts_) {
      // CANdb++ keeps the signals that belong to no message under this name.
      if (draft.message.name != "VECTOR__INDEPENDENT_SIG_MSG")
        database.messages.push_back(finished(draft));
    }
    return database;
  }

 private:
  struct Draft {
    Message message;
    std::map<std::string, std::size_t, std::less<>> places{};  // of its signals
    std::optional<bool> is_fd{};
    std::optional<bool> switches_rate{};
    std::optional<double> cycle_ms{};
  };

  static void note(Message& message, int line, const std::string& cause) {
    if (!message.problem) message.problem = {line, cause};
  }

  /// A comment may span lines, which may look like anything.
  std::size_t end_of_comment(const std::vector<std::string_view>& lines, std::size_t first) {
    const auto ends = [](std::string_view line) {
      line = trimmed(line);
      return line.ends_with(';') && trimmed(line.substr(0, line.size() - 1)).ends_with('"');
    };
    const std::string own = replaced(std::string(lines[first]), "\\\"", "");
    if (std::ranges::count(own, '"') % 2 == 0) return first;
    for (std::size_t i = first; i < lines.size() && has_comment_ends_; ++i) {
      if (ends(lines[i])) return i;
    }
    has_comment_ends_ = false;
    return first;
  }

  void read(std::string_view keyword, Statement& statement) {
    if (keyword == "BO_") return read_message(statement);
    if (keyword == "SG_" && !drafts_.empty()) return read_signal(statement);
    if (keyword == "BA_DEF_") return read_definition(statement);
    if (keyword == "BA_DEF_DEF_") return read_attribute(statement.quoted(), statement, defaults_);
    if (keyword == "BA_") return read_assignment(statement);
    if (keyword == "VAL_") return read_labels(statement);
    if (keyword == "SIG_VALTYPE_") return read_value_type(statement);
    if (keyword == "SG_MUL_VAL_") return read_ranges(statement);
  }

  void read_message(Statement& statement) {
    subject_ = &drafts_.emplace_back();
    Message& message = subject_->message;
    message.line = line_;
    Statement id(statement.word());
    message.name = statement.word();
    const auto raw = id.number<std::uint32_t>();
    if (!id.word().empty()) throw InputError("its id is not a decimal number");
    by_id_.try_emplace(raw, drafts_.size() - 1);
    message.id = raw & ~extended_flag;
    message.is_extended = raw > 0x7FF;  // whether or not it has the flag
    statement.expect(':');
    message.bytes = statement.number<std::uint32_t>();
    if (message.id >> 29 != 0) throw InputError("its id has over 29 bits");
    if (message.bytes > 64)
      throw InputError(fmt::format("it has {} bytes, and CAN carries 64 at most", message.bytes));
  }

  void read_signal(Statement& statement) {
    subject_ = &drafts_.back();
    Signal signal{std::string(statement.word()), line_};
    if (std::string_view role = statement.word(); !role.empty()) {
      signal.is_multiplexer = role.ends_with('M') || role == "m";
      if (role.size() > 1) {
        if (!role.starts_with('m'))
          throw InputError("expected ':' after " + in_quotes(signal.name));
        const auto value = Statement(role.substr(1)).number<std::uint64_t>();
        signal.ranges = {{value, value}};
      }
    }
    statement.expect(':');
    signal.start = statement.number<std::uint16_t>();
    statement.expect('|');
    signal.bits = statement.number<std::uint16_t>();
    statement.expect('@');
    signal.is_big_endian = statement.skip('0');
    if (!signal.is_big_endian) statement.expect('1');
    if (statement.skip('-')) {
      signal.kind = Signal::Kind::signed_integer;
    } else {
      statement.expect('+');
    }
    statement.expect('(');
    signal.factor = statement.number<double>();
    statement.expect(',');
    signal.offset = statement.number<double>();
    for (const char c : {')', '['}) statement.expect(c);
    signal.lowest = statement.limit();
    statement.expect('|');
    signal.highest = statement.limit();
    statement.expect(']');
    signal.unit = trimmed(statement.quoted());
    std::vector<Signal>& signals = subject_->message.signals;
    if (!subject_->places.emplace(signal.name, signals.size()).second)
      throw InputError("it already has a signal " + in_quotes(signal.name));
    signals.push_back(std::move(signal));
  }

  void find_subject(Statement& statement) {
    const auto found = by_id_.find(statement.number<std::uint32_t>());
    if (found == by_id_.end()) throw InputError("there is no such message");
    subject_ = &drafts_[found->second];
  }

  /// Null for one that has been renamed or removed, whose attributes often stay behind.
  Signal* find_signal(Statement& statement) const {
    const auto found = subject_->places.find(statement.word());
    return found != subject_->places.end() ? &subject_->message.signals[found->second] : nullptr;
  }

  void read_definition(Statement& statement) {
    if (statement.word() != "BO_" || statement.quoted() != "VFrameFormat" ||
        statement.word() != "ENUM")
      return;
    formats_.clear();
    do {
      formats_.emplace_back(statement.quoted());
    } while (statement.skip(','));
  }

  void read_attribute(std::string_view name, Statement& statement, Draft& draft) const {
    const auto figure = [&] {
      return statement.starts_with('"') ? Statement(statement.quoted()).number<double>()
                                        : statement.number<double>();
    };
    if (name == "GenMsgCycleTime") draft.cycle_ms = figure();
    if (name == "CANFD_BRS") draft.switches_rate = figure() != 0;
    if (name == "SystemMessageLongSymbol") draft.message.name = statement.quoted();
    if (name != "VFrameFormat") return;
    if (statement.starts_with('"')) {
      draft.is_fd = statement.quoted().ends_with("_FD");
    } else {
      const auto index = statement.number<std::size_t>();
      draft.is_fd = index < formats_.size() ? formats_[index].ends_with("_FD") : index >= 14;
    }
  }

  void read_assignment(Statement& statement) {
    const std::string_view name = statement.quoted();
    if (name == "Baudrate") bitrate_ = statement.number<double>();
    const std::string_view owner = statement.word();
    if (owner != "BO_" && owner != "SG_") return;
    find_subject(statement);
    if (owner == "BO_") return read_attribute(name, statement, *subject_);
    Signal* signal = find_signal(statement);
    if (signal != nullptr && name == "GenSigStartValue")
      signal->start_raw = statement.number<double>();
    if (signal != nullptr && name == "SystemSignalLongSymbol") signal->name = statement.quoted();
  }

  void read_value_type(Statement& statement) {
    find_subject(statement);
    Signal* signal = find_signal(statement);
    statement.skip(':');
    if (signal != nullptr && statement.number<int>() != 0) signal->kind = Signal::Kind::floating;
  }

  void read_labels(Statement& statement) {
    find_subject(statement);
    Signal* signal = find_signal(statement);
    subject_ = nullptr;  // a flawed table is no reason to refuse its message
    while (signal != nullptr && !statement.skip(';')) {
      const auto raw = statement.number<double>();
      signal->labels.emplace(trimmed(statement.quoted()), raw);
    }
  }

  void read_ranges(Statement& statement) {
    find_subject(statement);
    Signal* signal = find_signal(statement);
    const Signal* multiplexer = find_signal(statement);
    if (signal == nullptr) return;
    if (multiplexer == nullptr) throw InputError("it names no multiplexer of its message");
    signal->multiplexer = multiplexer - subject_->message.signals.data();
    signal->ranges.clear();
    do {
      const auto first = statement.number<std::uint64_t>();
      statement.expect('-');
      signal->ranges.emplace_back(first, std::max(first, statement.number<std::uint64_t>()));
    } while (statement.skip(','));
  }

  Message finished(Draft& draft) const {
    Message& message = draft.message;
    message.is_fd = message.bytes > 8 || draft.is_fd.value_or(defaults_.is_fd.value_or(false));
    message.switches_rate = draft.switches_rate.value_or(defaults_.switches_rate.value_or(true));
    message.cycle_ms = draft.cycle_ms.value_or(defaults_.cycle_ms.value_or(0));
    const auto is_root = [](const Signal& signal) {
      return signal.is_multiplexer && signal.ranges.empty();
    };
    const auto root = std::ranges::find_if(message.signals, is_root);
    const bool has_one_root = std::ranges::count_if(message.signals, is_root) == 1;
    for (Signal& signal : message.signals) {
      if (signal.ranges.empty() || signal.multiplexer) continue;
      if (has_one_root) signal.multiplexer = root - message.signals.begin();
      if (!has_one_root)
        note(message, signal.line,
             in_quotes(signal.name) + " is multiplexed, and it is not clear by what");
    }
    for (const Signal& signal : message.signals) {
      constexpr int deepest = 16;
      const Signal* above = &signal;
      for (int depth = 0; depth < deepest && above->multiplexer; ++depth)
        above = &message.signals[*above->multiplexer];
      if (above->multiplexer) note(message, signal.line, "its multiplexers form a circle");
    }
    return std::move(message);
  }

  std::vector<Draft> drafts_;
  std::map<std::uint32_t, std::size_t> by_id_;
  Draft defaults_;
  std::vector<std::string> formats_;
  std::optional<double> bitrate_;
  int line_ = 0;
  Draft* subject_ = nullptr;  // that is to blame if this statement is wrong
  bool has_comment_ends_ = true;
};

}  // namespace

Database read_database(std::string_view text, const std::string& source) {
  Database database = DatabaseReader().read(text);
  if (database.messages.empty())
    throw InputError(source + ": it has no BO_ line, so it is no DBC file");
  return database;
}

}  // namespace hilsense::dbc

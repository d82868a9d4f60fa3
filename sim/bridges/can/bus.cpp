#include "sim/bridges/can/bus.h"

#include <set>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/bridges/can/pages.h"
#include "sim/bridges/can/signal_coding.h"
#include "sim/formats/config/quantity.h"
#include "sim/wire/elements.h"
#include "sim/wire/topic_info.h"

namespace hilsense::bridges::can {
namespace {

constexpr Range bus_cycles{1e-5, 1e6};

/// One side of an entry of `signals` or `receive`: TEXT, or {value: TEXT, unit: UNIT}.
struct Mapping {
  std::string text;
  std::optional<std::string> unit;

  explicit Mapping(const Node& entry) : text(entry.scalar) {
    if (entry.kind == Node::Kind::scalar) return;
    if (entry.children.size() != 2 || entry.find("value") == nullptr ||
        entry.find("unit") == nullptr)
      throw InputError("expected a value, or {value: ..., unit: ...} with the signal's own unit");
    text = scalar_of(*entry.find("value"));
    unit = scalar_of(*entry.find("unit"));
  }
};

class BusReader {
 public:
  BusReader(Bus& bus, const std::string& file, const v1::Describe& run)
      : bus_(bus), catalog_(*bus.database, file), run_(run), values_(run) {}

  void read_sent(Section& section) {
    std::vector<const dbc::Message*> messages;
    if (!section.documenting())
      section.guard("", [&] { messages = catalog_.messages(section.name()); });
    if (messages.empty() && !section.documenting()) return section.abandon();
    std::map<const dbc::Message*, SentMessage> drafts;
    const SentMessage common = read_schedule(section);
    for (const dbc::Message* message : messages) (drafts[message] = common).message = message;
    section.entries(
        {"signals",
         "For each signal, the value or the number that it carries; `*` stands for a number"},
        [&](const Node& entry) { return read_sources(entry, messages, drafts, section); });
    read_counter(section, drafts);
    read_checksum(section, drafts);
    for (const dbc::Message* message : messages)
      section.guard("", [&] { add(std::move(drafts[message]), section); });
  }

  std::string read_received(const Node& entry, Section& section) {
    const std::size_t dot = entry.key.find('.');
    if (dot == npos) throw InputError("expected MESSAGE.SIGNAL as the key");
    const std::vector<Catalog::Found> signals =
        catalog_.signals(catalog_.messages(entry.key.substr(0, dot)), entry.key.substr(dot + 1));
    const Mapping mapping(entry);
    const VariableElements found = find_writable_variable(mapping.text, run_);
    if (found.count != signals.size()) refuse_counts(signals.size(), mapping.text, found.count);
    for (std::uint32_t element = found.first; const Catalog::Found& one : signals) {
      bus_.received.emplace(
          Frame{one.message->id, one.message->is_extended}.rank(),
          ReceivedSignal{
              one.message, one.signal, found.variable.name(), element++,
              catalog_.conversion_to(one, found.variable.unit(), mapping.unit, section).inverse()});
    }
    return printable(mapping.text);
  }

 private:
  using Drafts = std::map<const dbc::Message*, SentMessage>;

  [[noreturn]] static void refuse_counts(std::size_t signals, const std::string& text,
                                         std::size_t elements) {
    throw InputError(fmt::format("it names {} signal(s), and {} has {} element(s)", signals,
                                 in_quotes(text), elements));
  }

  static SentMessage read_schedule(Section& section) {
    SentMessage sent{nullptr};
    sent.every_ns = section
                        .optional_duration_ns(
                            {"every", "Its cycle time; if absent, the DBC's", "s", bus_cycles})
                        .value_or(0);
    sent.phase_ns = section.duration_ns({"phase", "The time of its first cycle", "s", {0, 1e6}}, 0);
    sent.on_dropout = static_cast<SentMessage::OnDropout>(*section.choice(
        {"on_dropout",
         "When samples are missing: send no frame if all are, send those signals as "
         "invalid, or repeat their last values"},
        {"skip", "invalid", "hold"}, 0));
    return sent;
  }

  std::string read_sources(const Node& entry, const std::vector<const dbc::Message*>& messages,
                           Drafts& drafts, Section& section) const {
    const std::vector<Catalog::Found> signals = catalog_.signals(messages, entry.key);
    const Mapping mapping(entry);
    const std::size_t dot = mapping.text.find('.');
    const bool is_number = trimmed(mapping.text).find_first_of("+-.0123456789") == 0 &&
                           (dot == npos || !values_.has_sensor(mapping.text.substr(0, dot)));
    const bool is_label =
        std::ranges::all_of(
            signals,
            [&](const Catalog::Found& one) { return one.signal->labels.contains(mapping.text); }) &&
        std::ranges::count(run_.variables(), mapping.text, &v1::VariableInfo::name) == 0;
    const Value value = is_number || is_label ? Value{} : values_.find(mapping.text);
    if (value.elements.size() > 1 && value.elements.size() != signals.size())
      refuse_counts(signals.size(), mapping.text, value.elements.size());
    for (std::size_t i = 0; const Catalog::Found& one : signals) {
      std::vector<SentMessage::Source>& sources = drafts[one.message].sources;
      if (std::ranges::count(sources, one.signal, &SentMessage::Source::signal) > 0)
        throw InputError(one.signal->name + " is given twice");
      if (is_number) {
        const std::optional<double> bare = to_number(trimmed(mapping.text));
        const double number =
            bare ? *bare
                 : parse_quantity(mapping.text, absolute(mapping.unit.value_or(one.signal->unit)));
        if (saturates(number, *one.signal))
          throw InputError(catalog_.remark(one, "it cannot carry " + printable(mapping.text)));
        sources.push_back({one.signal, std::nullopt, {0, number}});
      } else if (is_label) {
        const double steps = one.signal->labels.at(mapping.text);
        sources.push_back(
            {one.signal, std::nullopt, {0, steps * one.signal->factor + one.signal->offset}});
      } else {
        const ValueElement& element = value.elements[i++ % value.elements.size()];
        const v1::TopicInfo& info = run_.topics(element.topic);
        sources.push_back({one.signal, element,
                           catalog_.conversion_to(one, value.unit, mapping.unit, section),
                           sensor_of(info), info.first_instance() + element.place});
      }
    }
    return printable(mapping.text);
  }

  /// Sets that member of each draft to the signal that a setting names.
  void read_signal(Section& section, const Setting& setting, Drafts& drafts,
                   const dbc::Signal* SentMessage::*member) const {
    section.custom(setting, "", [&](const Node& node) {
      for (auto& [message, sent] : drafts) sent.*member = &catalog_.signal(*message, node.scalar);
      return printable(node.scalar);
    });
  }

  void read_counter(Section& section, Drafts& drafts) const {
    read_signal(section, {"counter", "The signal that counts its frames from 0, and wraps"}, drafts,
                &SentMessage::counter);
    const std::uint64_t highest = section.whole_number(
        {"counter_max",
         "Its highest count; if absent, all that its bits hold, or 14 for `e2e_p01`",
         "",
         {1, 1e15}},
        0);
    section.only_with("counter_max", section.has("counter"), "'counter'");
    for (auto& [message, sent] : drafts) {
      sent.highest_count = highest;
      if (sent.counter != nullptr && highest > all_ones(sent.counter->bits))
        section.error("counter_max",
                      catalog_.remark({message, sent.counter}, "it has too few bits for that"));
    }
  }

  void read_checksum(Section& around, Drafts& drafts) const {
    Section section = around.child({"checksum", "A checksum over its data"});
    if (!section.given() && !section.documenting()) return;
    read_signal(section, {"signal", "The signal that carries it"}, drafts,
                &SentMessage::checksum_signal);
    section.require("signal");
    const Checksum checksum = Checksum::read(section);
    if (!checksum.after_by_counter.empty()) around.require("counter");
    for (auto& [message, sent] : drafts) {
      sent.checksum = checksum;
      if (sent.checksum_signal == nullptr) continue;
      const std::uint32_t bits = sent.checksum_signal->bits;
      if ((checksum.bits != 0 && checksum.bits != bits) ||
          checksum.polynomial / 2 > all_ones(bits)) {
        section.error("kind",
                      catalog_.remark({message, sent.checksum_signal},
                                      fmt::format("its {} bits do not fit that checksum", bits)));
      }
      if (!checksum.covered.empty() && std::ranges::max(checksum.covered) >= message->bytes)
        section.error("bytes", fmt::format("{} has {} bytes", message->name, message->bytes));
    }
  }

  void add(SentMessage sent, Section& section) {
    const dbc::Message& message = *sent.message;
    if (sent.every_ns == 0 && !bus_cycles.contains(message.cycle_ms / 1e3)) {
      if (section.has("every")) return;  // which has its own error
      throw InputError("'every' is missing, and the DBC gives " + message.name + " no cycle time");
    }
    if (sent.every_ns == 0) sent.every_ns = std::llround(1e6 * message.cycle_ms);
    if (sent.counter != nullptr && sent.highest_count == 0)
      sent.highest_count =
          sent.checksum.highest_count.value_or(all_ones(std::min(sent.counter->bits, 63U)));
    sent.pages = lay_out_pages(sent, bus_.bitrates, catalog_, section);
    if (!ranks_.insert(sent.pages[0].frame.rank()).second)
      throw InputError(fmt::format("a message with the id of {}, {:#x}, is already sent",
                                   message.name, message.id));
    bus_.sent.push_back(std::move(sent));
  }

  Bus& bus_;
  Catalog catalog_;
  const v1::Describe& run_;
  ValueFinder values_;
  std::set<std::uint32_t> ranks_;
};

}  // namespace

Bus Bus::read(Section& section, const v1::Describe& run) {
  Bus bus;
  const auto file = section.file({"dbc", "can: The DBC file that defines its messages"});
  if (!section.documenting()) section.require("dbc");
  dbc::Database database;
  if (file) {
    const WarningHandler quiet([](const std::string&) {});  // of Windows-1252, which is a DBC's own
    section.guard("dbc", [&] {
      database = dbc::read_database(read_text(*file, dbc::most_file_bytes), file->string());
    });
  }
  bus.database = std::make_shared<const dbc::Database>(std::move(database));
  if (bus.database->messages.empty() && !section.documenting()) {
    section.abandon();
    return bus;
  }
  constexpr Range nominal{1e3, 1e6};
  const double given = bus.database->bitrate.value_or(0);
  bus.bitrates.nominal =
      section
          .optional_number({"bitrate",
                            "can: The bus's bit rate; if absent, the DBC's, or 500 kbit/s", "bit/s",
                            nominal})
          .value_or(nominal.contains(given) ? given : bus.bitrates.nominal);
  bus.bitrates.data =
      section
          .optional_number({"data_bitrate",
                            "can: That of an FD frame's data; if absent, the rate does not switch",
                            "bit/s",
                            {1e3, 2e7}})
          .value_or(0);

  BusReader reader(bus, file.value_or("").string(), run);
  for (Section& message : section.named(
           {"send", "can: The messages to send, by name, in which `*` stands for anything"}))
    reader.read_sent(message);
  section.entries(
      {"receive", "ros2, can: For each topic or MESSAGE.SIGNAL, the variable that it writes"},
      [&](const Node& entry) { return reader.read_received(entry, section); });
  if (!section.has("send") && !section.has("receive"))
    section.error("", "it needs 'send' or 'receive'");
  if (bus.load() > 1)
    section.warn("send",
                 fmt::format("it fills {:.0f}% of the bus, so frames with high ids will be dropped",
                             100 * bus.load()));
  return bus;
}

Bus Bus::in(const v1::Describe& run) const {
  const ValueFinder values(run);
  Bus bus = *this;
  for (SentMessage& message : bus.sent) {
    for (SentMessage::Source& source : message.sources) {
      if (!source.element) continue;
      const ValueElement found = values.locate(source.sensor, source.instance);
      source.element->topic = found.topic;
      source.element->place = found.place;
    }
  }
  return bus;
}

double Bus::load() const {
  double share = 0;
  for (const SentMessage& message : sent)
    share += static_cast<double>(message.pages[0].frame.duration_ns(bitrates)) /
             static_cast<double>(message.every_ns);
  return share;
}

std::string Bus::summary() const {
  double frames_per_s = 0;
  for (const SentMessage& message : sent) frames_per_s += 1 / seconds(message.every_ns);
  return fmt::format("{} message(s), {:.6g} frames a second; bus load {:.1f}% at {}", sent.size(),
                     frames_per_s, 100 * load(), format_scaled(bitrates.nominal, "bit/s"));
}

std::vector<std::string> Bus::sent_names() const {
  std::vector<std::string> names;
  names.reserve(sent.size());
  for (const SentMessage& message : sent) names.push_back(message.message->name);
  return names;
}

}  // namespace hilsense::bridges::can

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/gps_time.h"
#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/formats/rinex/record_layout.h"
#include "sim/formats/rinex/rinex.h"

namespace hilsense::rinex {
namespace {

class NavigationReader {
 public:
  NavigationReader(std::string name, std::string_view text, std::int64_t start_ns)
      : name_(std::move(name)), lines_(split(text, '\n')), start_ns_(start_ns) {}

  Navigation read() && {
    read_header();
    while (++line_ < lines_.size()) {
      if (!begins_record(line_)) continue;
      const char system = is_old_ ? 'G' : lines_[line_][0];
      if (system == 'G' || system == 'E') {
        read_record(system == 'E');
      } else if (std::string_view("RCJIS").find(system) == npos) {
        throw problem("a record must begin with a satellite, such as G05");
      }
    }
    return std::move(result_);
  }

 private:
  InputError problem(const std::string& cause) const {
    return InputError{fmt::format("{}:{}: {}", name_, line_ + 1, cause)};
  }

  std::string_view columns(std::size_t first, std::size_t count) const {
    return lines_[line_].substr(std::min(first, lines_[line_].size()), count);
  }
  bool begins_record(std::size_t line) const { return !trimmed(lines_[line].substr(0, 3)).empty(); }

  /// A number ends in its field's last column. One that does not was cut or moved.
  double number(std::size_t first, std::size_t count) const {
    const std::string_view field = columns(first, count);
    if (trimmed(field).empty()) return 0;
    const auto value = to_number(replaced(lower_case(trimmed(field)), "d", "e"));
    if (!value || field.size() < count || field.ends_with(' ')) {
      throw problem(fmt::format("columns {} to {} must hold one number that ends there, not {}",
                                first + 1, first + count, in_quotes(field)));
    }
    return *value;
  }

  void read_header() {
    if (lines_.empty() || !columns(60, 20).starts_with("RINEX VERSION") || columns(20, 1) != "N")
      throw problem("it is not a RINEX navigation file with GPS or Galileo");
    const double version = to_number(trimmed(columns(0, 9))).value_or(0);
    if (version < 2 || version >= 4)
      throw problem("it is RINEX " + printable(trimmed(columns(0, 9))) +
                    ", and only 2 and 3 are read");
    is_old_ = version < 3;
    for (; !columns(60, 20).starts_with("END OF HEADER"); ++line_) {
      if (line_ + 1 == lines_.size()) throw problem("it ends within its header");
      const std::string_view label = trimmed(columns(60, 20));
      const std::string_view kind = label == "IONOSPHERIC CORR" ? columns(0, 4) : label;
      const bool is_alpha = kind == "GPSA" || kind == "ION ALPHA";
      if (!is_alpha && kind != "GPSB" && kind != "ION BETA") continue;
      if (!result_.ionosphere) result_.ionosphere.emplace();
      for (std::size_t i = 0; i < 4; ++i) {
        (is_alpha ? result_.ionosphere->alpha : result_.ionosphere->beta).at(i) =
            number((kind == label ? 2 : 5) + 12 * i, 12);
      }
    }
  }

  std::int64_t read_time() const {
    const std::vector<std::string_view> words = words_of(columns(3, is_old_ ? 19 : 20));
    std::array<double, 6> parts{};
    for (std::size_t i = 0; i < parts.size() && words.size() == parts.size(); ++i)
      parts.at(i) = to_number(words[i]).value_or(-1);
    if (is_old_) parts[0] += parts[0] < 80 ? 2000 : 1900;
    const auto time_ns = parse_utc(fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:04.1f}Z", parts[0],
                                               parts[1], parts[2], parts[3], parts[4], parts[5]));
    if (!time_ns || *time_ns < gps_epoch_unix_s * second)
      throw problem("the satellite must be followed by a date and time");
    return *time_ns - gps_epoch_unix_s * second;
  }

  void read_record(bool is_galileo) {
    const std::size_t first_line = line_;
    const double satellite = number(is_old_ ? 0 : 1, 2);
    const std::int64_t toc_ns = read_time();
    std::array<double, numbers_in_record> numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::size_t field = (i + 1) % 4;
      if (field == 0 && (line_ + 1 == lines_.size() || begins_record(line_ + 1) ||
                         (i < sent_at && trimmed(lines_[line_ + 1]).empty())))
        throw problem("the record ends here, and it must have eight lines");
      line_ += field == 0 ? 1 : 0;
      numbers.at(i) = number((is_old_ ? 3 : 4) + 19 * field, 19);
    }
    const bool is_for_e5a = is_galileo && std::fmod(numbers[sources], 4) == 2;
    if (numbers[health] != 0 || is_for_e5a) return;
    Ephemeris& ephemeris = result_.ephemerides.emplace_back();
    for (const auto& [place, member] : plain_numbers) ephemeris.*member = numbers.at(place);
    if (satellite < 1 || !(ephemeris.sqrt_a > 4000 && ephemeris.sqrt_a < 7000) ||
        !(ephemeris.e >= 0 && ephemeris.e < 0.5) || std::abs(ephemeris.toe_of_week) > gps_week_s) {
      line_ = first_line;
      throw problem("this record is not the orbit of a navigation satellite");
    }
    ephemeris.id = static_cast<std::int32_t>(satellite) + (is_galileo ? galileo_ids : 0);
    ephemeris.group_delay = numbers[is_galileo ? galileo_group_delay : gps_group_delay];
    ephemeris.toc = seconds(toc_ns - start_ns_);
    // Some files count their weeks modulo 1,024, so the week is that of the clock's time.
    ephemeris.toe = ephemeris.toc +
                    std::remainder(ephemeris.toe_of_week - seconds(toc_ns % (gps_week_s * second)),
                                   static_cast<double>(gps_week_s));
  }

  std::string name_;
  std::vector<std::string_view> lines_;
  std::int64_t start_ns_;
  std::size_t line_ = 0;
  bool is_old_ = false;
  Navigation result_;
};

}  // namespace

Navigation read_navigation(const std::string& name, std::string_view text, std::int64_t start_ns) {
  return NavigationReader(name, text, start_ns).read();
}

}  // namespace hilsense::rinex

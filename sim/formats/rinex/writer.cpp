#include <fmt/chrono.h>
#include <fmt/format.h>

#include "sim/base/gps_time.h"
#include "sim/formats/rinex/record_layout.h"
#include "sim/formats/rinex/rinex.h"

namespace hilsense::rinex {
namespace {

std::string header_line(std::string_view content, std::string_view label) {
  return fmt::format("{:<60.60}{:<20}\n", content, label);
}

/// It has no date, so that an export is the same every time.
std::string opening(std::string_view kind) {
  return header_line(fmt::format("{:9.2f}{:11}{:<20}M: Mixed", 3.04, "", kind),
                     "RINEX VERSION / TYPE") +
         header_line("hilsense", "PGM / RUN BY / DATE");
}

std::tm gps_calendar(std::int64_t time_ns) {
  return fmt::gmtime(time_ns / second + gps_epoch_unix_s);
}

/// Its seconds, to the tenth of a microsecond below.
std::string seconds_field(std::int64_t time_ns) {
  return fmt::format("{:3}.{:07}", time_ns / second % 60, time_ns % second / 100);
}

std::string satellite_name(std::int64_t id) {
  return fmt::format("{}{:02}", id > galileo_ids ? 'E' : 'G', id % 100);
}

}  // namespace

std::string navigation_header(const Ionosphere& ionosphere, std::int64_t leap_seconds) {
  const auto coefficients = [](const char* name, const std::array<double, 4>& values) {
    return header_line(fmt::format("{} {:12.4E}", name, fmt::join(values, "")), "IONOSPHERIC CORR");
  };
  return opening("N: GNSS NAV DATA") + coefficients("GPSA", ionosphere.alpha) +
         coefficients("GPSB", ionosphere.beta) +
         header_line(fmt::format("{:6}", leap_seconds), "LEAP SECONDS") +
         header_line("", "END OF HEADER");
}

std::string navigation_record(const Ephemeris& ephemeris, std::int64_t start_ns) {
  constexpr double from_e1 = 517;  // I/NAV, with the clock of E1 and E5b
  const auto whole_s = [&](double time_s) {
    return start_ns / second + std::llround(time_s + seconds(start_ns % second));
  };
  std::array<double, numbers_in_record> numbers{};
  for (const auto& [place, member] : plain_numbers) numbers.at(place) = ephemeris.*member;
  const std::int64_t whole_weeks = whole_s(ephemeris.toe) / gps_week_s;
  numbers[sources] = ephemeris.is_galileo() ? from_e1 : 1;
  numbers[week] = static_cast<double>(whole_weeks);
  numbers[accuracy] = ephemeris.is_galileo() ? 3.12 : 2;
  // Galileo has two, and solvers differ in which they take for E1.
  numbers[gps_group_delay] = ephemeris.group_delay;
  numbers[galileo_group_delay] = ephemeris.is_galileo() ? ephemeris.group_delay : ephemeris.issue;
  numbers[sent_at] = ephemeris.toe_of_week;
  std::string text = fmt::format("{} {:%Y %m %d %H %M %S}", satellite_name(ephemeris.id),
                                 gps_calendar(whole_s(ephemeris.toc) * second));
  for (std::size_t i = 0; i < numbers.size(); ++i)
    text += fmt::format("{}{:19.12E}", i % 4 == 3 ? "\n    " : "", numbers.at(i));
  return text + "\n";
}

std::string observation_header(const std::string& marker, Vec3 near, std::int64_t first_ns) {
  const std::tm first = gps_calendar(first_ns);
  std::string text =
      opening("OBSERVATION DATA") + header_line(marker, "MARKER NAME") +
      header_line("NON_PHYSICAL", "MARKER TYPE") + header_line("", "OBSERVER / AGENCY") +
      header_line(fmt::format("{:20}hilsense", ""), "REC # / TYPE / VERS") +
      header_line("", "ANT # / TYPE") +
      header_line(fmt::format("{:14.4f}{:14.4f}{:14.4f}", near.x, near.y, near.z),
                  "APPROX POSITION XYZ") +
      header_line(fmt::format("{0:14.4f}{0:14.4f}{0:14.4f}", 0.0), "ANTENNA: DELTA H/E/N");
  for (const std::string system : {"G", "E"})
    text += header_line(system + "    4 C1C L1C D1C S1C", "SYS / # / OBS TYPES");
  for (const std::string system : {"G", "E"})
    text += header_line(system + " L1C  0.00000", "SYS / PHASE SHIFT");
  return text + header_line("DBHZ", "SIGNAL STRENGTH UNIT") +
         header_line(
             fmt::format("{:6}{:6}{:6}{:6}{:6}  {}     GPS", first.tm_year + 1900, first.tm_mon + 1,
                         first.tm_mday, first.tm_hour, first.tm_min, seconds_field(first_ns)),
             "TIME OF FIRST OBS") +
         header_line("", "END OF HEADER");
}

std::string observation_epoch(std::int64_t time_ns, std::span<const Observation> observations) {
  std::string lines;
  int count = 0;
  for (const Observation& own : observations) {
    const bool fits =
        own.id > 0 && own.id < galileo_ids + 100 && own.strength > 0 &&
        std::abs(own.pseudorange) + std::abs(own.phase) + std::abs(own.doppler) + own.strength <
            9e8;
    if (!fits) continue;
    lines += fmt::format("{}{:14.3f}  {:14.3f}{} {:14.3f}  {:14.3f}\n", satellite_name(own.id),
                         own.pseudorange, own.phase, own.has_slipped ? '1' : ' ', own.doppler,
                         own.strength);
    ++count;
  }
  if (count == 0) return "";
  return fmt::format("> {:%Y %m %d %H %M}{}  0{:3}\n{}", gps_calendar(time_ns),
                     seconds_field(time_ns), count, lines);
}

}  // namespace hilsense::rinex

// A receiver's log of NMEA 0183 sentences.
#include <algorithm>
#include <charconv>
#include <numeric>

#include <fmt/core.h>

#include "models/core/constants.h"
#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/base/warnings.h"
#include "sim/formats/paths/track_formats.h"

namespace hilsense {
namespace {

struct Sentence {
  std::string_view type;  // without its talker: "GGA"
  std::vector<std::string_view> fields{};
  bool has_checksum = false;
  bool is_damaged = false;

  std::string_view operator[](std::size_t i) const {
    return i < fields.size() ? trimmed(fields[i]) : "";
  }
  bool gives_position() const {
    return type == "GGA" || type == "RMC" || type == "GLL" || type == "GNS";
  }

  /// From its '$' on. Its type is empty if it is none.
  static Sentence at(std::string_view text) {
    constexpr std::size_t longest = 200;  // receivers exceed the standard's 82
    if (text.size() < 7 || text[6] != ',' || text[1] == 'P') return {};
    text = text.substr(1, longest);
    const std::size_t end = std::min(text.find_first_of("*$\r\n"), text.size());
    Sentence sentence{text.substr(2, 3), split(text.substr(0, end), ',')};
    sentence.has_checksum = end < text.size() && text[end] == '*';
    if (!sentence.has_checksum) return sentence;
    const std::string_view written = text.substr(end + 1, 2);
    int sum = -1;
    std::from_chars(written.data(), written.data() + written.size(), sum, 16);
    sentence.is_damaged =
        sum != std::accumulate(text.begin(), text.begin() + end, 0, std::bit_xor{});
    return sentence;
  }
};

/// From degrees and minutes, as in 4807.038 and N.
std::optional<double> nmea_degrees(std::string_view figure, std::string_view side,
                                   std::string_view sides) {
  const std::optional<double> value = to_number(figure);
  if (!value || *value < 0 || std::fmod(*value, 100) > 60 || side.size() != 1 ||
      sides.find(side) == npos)
    return std::nullopt;
  return (side[0] == sides[0] ? 1 : -1) * (std::floor(*value / 100) + std::fmod(*value, 100) / 60);
}

/// Most sentences give only the time of day, so a date is needed only across a long pause.
class NmeaClock {
 public:
  /// From hhmmss.ss and, if there is one, ddmmyy.
  std::optional<std::int64_t> time_ns(std::string_view clock, std::string_view date) {
    constexpr std::int64_t one_day_ns = 86'400 * second;
    if (clock.size() < 6) return std::nullopt;
    const auto of_day_ns = parse_utc(fmt::format("1970-01-01T{}:{}:{}", clock.substr(0, 2),
                                                 clock.substr(2, 2), clock.substr(4)));
    if (!of_day_ns) return std::nullopt;
    const std::int64_t step_ns = *of_day_ns - last_ns_.value_or(*of_day_ns);
    if (step_ns < -one_day_ns / 2) midnight_ns_ += one_day_ns;
    if (step_ns > one_day_ns * 9 / 10) midnight_ns_ -= one_day_ns;
    midnight_ns_ = std::clamp(midnight_ns_, -40'000 * one_day_ns, 40'000 * one_day_ns);
    last_ns_ = of_day_ns;
    const auto day_ns =
        date.size() != 6
            ? std::nullopt
            : parse_utc(fmt::format("{}{}-{}-{}", date[4] >= '8' ? 19 : 20, date.substr(4),
                                    date.substr(2, 2), date.substr(0, 2)));
    if (day_ns && !first_day_ns_) first_day_ns_ = *day_ns - midnight_ns_;
    if (day_ns) midnight_ns_ = *day_ns - *first_day_ns_;
    return midnight_ns_ + *of_day_ns;
  }

 private:
  std::int64_t midnight_ns_ = 0;
  std::optional<std::int64_t> last_ns_;
  std::optional<std::int64_t> first_day_ns_;
};

/// Nothing if the receiver had no fix.
std::optional<Track::Point> fix_in(const Sentence& sentence, NmeaClock& clock) {
  const std::string_view type = sentence.type;
  const std::size_t at = type == "GLL" ? 1 : type == "RMC" ? 3 : 2;
  const bool has_height = type == "GGA" || type == "GNS";
  const std::string_view status = sentence[type == "RMC" ? 2 : 6];
  if (has_height ? status.find_first_not_of("0N") == npos : status != "A") return std::nullopt;
  const auto latitude = nmea_degrees(sentence[at], sentence[at + 1], "NS");
  const auto longitude = nmea_degrees(sentence[at + 2], sentence[at + 3], "EW");
  if (!latitude || !longitude) return std::nullopt;
  const auto time_ns =
      clock.time_ns(sentence[type == "GLL" ? 5 : 1], type == "RMC" ? sentence[9] : "");
  if (!time_ns) return std::nullopt;
  // The last field may have been cut short.
  const bool is_whole = has_height && sentence.fields.size() > 10;
  return Track::Point{
      .time_ns = *time_ns,
      .position = {*longitude, *latitude, is_whole ? to_number(sentence[9]).value_or(NAN) : NAN},
      .attitude_is = Track::Reading::absent};
}

}  // namespace

bool is_nmea(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 1 << 16);
  if (start.find("<gpx") != npos || start.find("<kml") != npos) return false;
  for (std::size_t at = 0; (at = start.find('$', at)) != npos; ++at) {
    const Sentence sentence = Sentence::at(start.substr(at));
    const bool is_in_cell = at > 0 && start[at - 1] == '"';
    if (sentence.gives_position() && !is_in_cell) return true;
  }
  return false;
}

TrackReader open_nmea(const std::string& name, std::string_view bytes) {
  Track track{.source = name, .is_on_map = true, .assumptions = {"NMEA"}};
  std::vector<Track::Point>& points = track.points;
  NmeaClock clock;
  int line = 1;
  std::vector<int> damaged;
  std::size_t without_fix = 0;
  for (std::size_t at = 0; (at = bytes.find_first_of("$\n", at)) != npos; ++at) {
    if (bytes[at] == '\n') ++line;
    const Sentence sentence = bytes[at] == '$' ? Sentence::at(bytes.substr(at)) : Sentence{};
    if (!sentence.gives_position() && sentence.type != "HDT") continue;
    if (sentence.is_damaged) {
      damaged.push_back(line);
    } else if (sentence.type == "HDT") {
      const std::optional<double> heading = to_number(sentence[1]);
      if (!heading || points.empty()) continue;
      points.back().attitude = Rotation::about_up(pi / 2 - *heading * radians_per_degree);
      points.back().attitude_is = Track::Reading::fresh;
      track.has_attitude = true;
    } else if (const std::optional<Track::Point> fix = fix_in(sentence, clock); !fix) {
      ++without_fix;
    } else if (points.empty() || points.back().time_ns != fix->time_ns) {
      points.push_back(*fix);
      points.back().line = line;
    } else if (!std::isnan(fix->position.z)) {
      points.back().position = fix->position;
    }
  }
  if (!damaged.empty()) {
    raise_warning(
        fmt::format("{}:{}: {} sentence(s) with a wrong checksum are left out, the first here",
                    name, damaged[0], damaged.size()));
  }
  if (points.empty())
    throw InputError(name +
                     ": it holds no GGA, RMC, GLL or GNS sentence with a fix and a right checksum");
  if (without_fix > 0)
    track.assumptions.push_back(fmt::format("{} sentence(s) without a fix left out", without_fix));
  return choice_among(name, {{"", std::move(track)}});
}

}  // namespace hilsense

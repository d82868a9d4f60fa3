#include "sim/formats/tables/time_title.h"

#include <cmath>

#include "sim/base/text/strings.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

/// What follows the word for time in a plain title.
std::optional<std::string> suffix_of_plain(const std::string& name) {
  if (name == "ts") return "";
  for (const std::string_view word :
       words_of("timestamp datetime elapsed seconds stamp time zeit date utc t")) {
    if (!name.starts_with(word)) continue;
    const std::string suffix = name.substr(word.size());
    if (suffix.empty() || suffix == "utc") return "";
    if (nanoseconds_in(suffix) && (word != "t" || !is_among(suffix, "h hr d"))) return suffix;
  }
  return std::nullopt;
}

/// "time_of_day" and "min_time" are not in days and minutes.
std::string unit_among(const std::vector<std::string>& words) {
  for (std::size_t i = words.size(); i-- > 0;) {
    const std::optional<long double> size = nanoseconds_in(words[i]);
    if (size && words[i] != "day" && (*size <= 1e9L || i + 1 == words.size())) return words[i];
  }
  return "";
}

}  // namespace

std::optional<long double> nanoseconds_in(std::string_view unit) {
  const std::optional<Conversion> found = try_conversion(unit, "ns");
  if (!found) return std::nullopt;
  return found->scale >= 0.5L ? std::round(found->scale) : found->scale;
}

std::optional<TimeTitle> TimeTitle::of(std::string_view cell) {
  const ColumnTitle title(cell);
  if (try_conversion(title.unit, "K")) return std::nullopt;  // as in "T [degC]"
  const std::vector<std::string> words = title_words(title.label);
  const std::optional<std::string> suffix = suffix_of_plain(title.name);
  if (!suffix && !title.label.ends_with("_t") &&
      !is_among(title.name, "sec second ms millisecond milliseconds us ns xaxis xvalue") &&
      !has_word_among(words,
                      "time timestamp stamp datetime date utc elapsed epoch millis micros secs "
                      "seconds uptime clock gpst tow itow zeit zeitstempel uhrzeit datum temps "
                      "tiempo tempo tijd"))
    return std::nullopt;
  TimeTitle found{suffix.has_value(), title.unit};
  if (nanoseconds_in(title.unit)) return found;
  const std::vector<std::string> remark = title_words(title.unit);
  found.unit = unit_among(remark);
  if (found.unit.empty()) found.unit = suffix && !suffix->empty() ? *suffix : unit_among(words);
  if (found.unit.empty() && !remark.empty() &&
      !has_word_among(remark, "utc gmt local unix posix epoch gps hhmmss"))
    found.unit = title.unit;  // to be refused
  return found;
}

}  // namespace hilsense

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hilsense {

/// A header cell such as "Accel X [m/s^2]". The index in "accel[2]" is part of the name.
struct ColumnTitle {
  std::string label;  // as written, without the unit: "Accel X"
  std::string name;   // lower case, letters and digits only: "accelx"
  std::string unit;   // from brackets, if there are any

  explicit ColumnTitle(std::string_view cell);
};

/// In lower case. "GPSAlt_m2" has gps, alt, m and 2.
std::vector<std::string> title_words(std::string_view text);

/// `list` has spaces between its words.
bool is_among(std::string_view word, std::string_view list);
bool has_word_among(const std::vector<std::string>& words, std::string_view list);

}  // namespace hilsense

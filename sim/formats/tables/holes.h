#pragma once

#include <cmath>
#include <optional>
#include <vector>

namespace hilsense {

/// Replaces each NaN linearly, by its place, from the known values on either side; at the ends, by
/// the nearest. False if no value is known.
inline bool fill_holes(std::vector<double>& values, const std::vector<double>& places) {
  std::optional<std::size_t> last;
  for (std::size_t next = 0; next < values.size(); ++next) {
    if (std::isnan(values[next])) continue;
    for (std::size_t i = last ? *last + 1 : 0; i < next; ++i) {
      const double span = last ? places[next] - places[*last] : 0;
      values[i] = span > 0
                      ? std::lerp(values[*last], values[next], (places[i] - places[*last]) / span)
                      : values[last.value_or(next)];
    }
    last = next;
  }
  for (std::size_t i = last ? *last + 1 : values.size(); i < values.size(); ++i)
    values[i] = values[*last];
  return last.has_value();
}

}  // namespace hilsense

#pragma once

#include <algorithm>
#include <vector>

namespace hilsense {

/// The value that this share of the others lie below, without interpolation. Zero if there is none.
template <class Number>
Number quantile_of(std::vector<Number> values, double share) {
  if (values.empty()) return {};
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

/// Of an even number, the lower of the two in the middle.
template <class Number>
Number median_of(std::vector<Number> values) {
  return quantile_of(std::move(values), 0.5);
}

}  // namespace hilsense

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "models/core/portable.h"

namespace hilsense {

/// What a counter of so many bits shows. It wraps as a signed integer does.
HILSENSE_HD std::int64_t wrapped_count(std::uint64_t count, int bits) {
  return static_cast<std::int64_t>(count << (64 - bits)) >> (64 - bits);
}

/// For an integer type it is rounded, and kept within that type's range.
template <class Number>
HILSENSE_HD Number stored_as(double value) {
  if constexpr (std::is_integral_v<Number>) {
    constexpr double largest =
        std::min(static_cast<double>(std::numeric_limits<Number>::max()), 0x1p62);
    constexpr double least = std::is_signed_v<Number> ? -largest : 0;
    value = std::rint(value > least ? value < largest ? value : largest : least);
  }
  return static_cast<Number>(value);
}

}  // namespace hilsense

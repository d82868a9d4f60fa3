#pragma once

#include <cstdint>
#include <cstring>

#include "models/core/portable.h"

namespace hilsense {

/// Some of a live input's states, numbered as they arrived: from `oldest` to before `count`.
struct LiveStates {
  std::int64_t oldest = 0;
  std::int64_t count = 0;
};

/// An executor's copy of one live input's latest states, in a ring.
struct LiveCopy {
  const double* numbers = nullptr;
  LiveStates states;
  std::int64_t lap = 0;      // the state in the first slot
  std::uint32_t stride = 0;  // numbers in a slot
  std::uint32_t slots = 0;

  HILSENSE_HD static LiveCopy of(const double* numbers, std::uint32_t stride, std::uint32_t slots,
                                 LiveStates states) {
    return {numbers, states, (states.count - 1) / slots * slots, stride, slots};
  }
  HILSENSE_HD const double* operator[](std::int64_t state) const {
    const auto slot = static_cast<std::int32_t>(state - lap);
    return numbers + std::uint64_t{slot < 0 ? slot + slots : slot} * stride;
  }
  /// A state's first number has the bits of an int64.
  HILSENSE_HD std::int64_t stamp_ns(std::int64_t state) const {
    const double bits = (*this)[state][0];
    std::int64_t time_ns = 0;
    std::memcpy(&time_ns, &bits, sizeof time_ns);
    return time_ns;
  }
};

}  // namespace hilsense

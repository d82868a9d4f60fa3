#pragma once

#include <cstdint>

namespace hilsense {

/// Frames, states and tables all start on a multiple of this.
inline constexpr std::uint64_t data_alignment = 16;

constexpr std::uint64_t aligned(std::uint64_t bytes) {
  return (bytes + data_alignment - 1) / data_alignment * data_alignment;
}

}  // namespace hilsense

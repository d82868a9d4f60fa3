#pragma once

#include <array>
#include <cstdint>

namespace hilsense::bridges {

/// An autopilot's outputs.
struct Controls {
  std::uint64_t time_us = 0;
  std::array<float, 16> channels{};
  bool is_armed = false;
  bool is_lockstep = false;
};

}  // namespace hilsense::bridges

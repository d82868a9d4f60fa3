// The axes of aviation: north, east and down in the world, and forward, right and down on a body.
// Each of these functions is its own inverse.
#pragma once

#include <numbers>

#include "models/core/rotation.h"

namespace hilsense {

inline Vec3 north_east_down(Vec3 east_north_up) {
  return {east_north_up.y, east_north_up.x, -east_north_up.z};
}

inline Vec3 forward_right_down(Vec3 forward_left_up) {
  return {forward_left_up.x, -forward_left_up.y, -forward_left_up.z};
}

/// The same attitude, between those axes.
inline Rotation ned_attitude(const Rotation& enu_from_flu) {
  constexpr double half_root = std::numbers::sqrt2 / 2;
  return Rotation{{half_root, half_root, 0}, 0} * enu_from_flu * Rotation{{-1, 0, 0}, 0};
}

}  // namespace hilsense

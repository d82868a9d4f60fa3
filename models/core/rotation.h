#pragma once

#include <array>
#include <cmath>

#include "models/core/constants.h"
#include "models/core/vector.h"

namespace hilsense {

/// A unit Hamilton quaternion. Named `a_from_b`, it turns coordinates in b into coordinates in a.
struct Rotation {
  Vec3 xyz;
  double w = 1;

  HILSENSE_HD static Rotation about_up(double angle) {
    return {{0, 0, std::sin(angle / 2)}, std::cos(angle / 2)};
  }

  /// Turns by |v| radians about v.
  HILSENSE_HD static Rotation from_vector(Vec3 v) {
    const double angle = norm(v);
    if (angle == 0) return {};
    return {std::sin(angle / 2) / angle * v, std::cos(angle / 2)};
  }

  /// The shorter way round.
  HILSENSE_HD Vec3 to_vector() const { return angle_per_sine() * xyz; }
  HILSENSE_HD double angle_per_sine() const {
    const double sine = norm(xyz);
    return sine == 0 ? 0 : std::copysign(2 * std::atan2(sine, std::abs(w)) / sine, w);
  }

  HILSENSE_HD Rotation inverse() const { return {-1 * xyz, w}; }
};

HILSENSE_HD Rotation operator*(const Rotation& a, const Rotation& b) {
  return {a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz)};
}

HILSENSE_HD Vec3 operator*(const Rotation& q, Vec3 v) {
  const Vec3 twice_cross = 2 * cross(q.xyz, v);
  return v + q.w * twice_cross + cross(q.xyz, twice_cross);
}

/// Roll about x, then pitch about y, then yaw about z, all fixed axes, as in ROS.
HILSENSE_HD Rotation from_roll_pitch_yaw(Vec3 rpy) {
  return Rotation::about_up(rpy.z) * Rotation::from_vector({0, rpy.y, 0}) *
         Rotation::from_vector({rpy.x, 0, 0});
}

/// Exact even when pitched straight up or down, where roll takes up whatever yaw comes out as.
HILSENSE_HD Vec3 to_roll_pitch_yaw(const Rotation& q) {
  const Vec3 forward = q * Vec3{1, 0, 0};
  const double level = std::hypot(forward.x, forward.y);
  const Vec3 aim{0, std::atan2(-forward.z, level),
                 level < 1e-12 ? 0 : std::atan2(forward.y, forward.x)};
  const Vec3 left = from_roll_pitch_yaw(aim).inverse() * (q * Vec3{0, 1, 0});
  return {std::atan2(left.z, left.y), aim.y, aim.z};
}

HILSENSE_HD std::array<double, 4> to_array(const Rotation& q) {
  return {q.xyz.x, q.xyz.y, q.xyz.z, q.w};
}

HILSENSE_HD Rotation to_rotation(const std::array<double, 4>& xyzw) {
  return {{xyzw[0], xyzw[1], xyzw[2]}, xyzw[3]};
}

/// What is left of `turns` after the whole ones, in [0, 1).
HILSENSE_HD double part_turn(double turns) { return turns - std::floor(turns); }

/// sin(2 pi turns). Whole turns are removed in double, so a day's phase is as exact as a second's.
HILSENSE_HD float sine_of_turns(double turns) {
  return sinf(static_cast<float>(two_pi * (part_turn(turns + 0.5) - 0.5)));
}

}  // namespace hilsense

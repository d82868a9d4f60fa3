#pragma once

#include "models/motion/motion.h"

namespace hilsense {

/// A pose on level ground. Its yaw is not wrapped.
struct Planar {
  Vec3 position;
  double yaw = 0;

  Vec3 at(Vec3 own) const { return position + Rotation::about_up(yaw) * own; }

  /// At the end of an arc.
  Planar after(double length, double turn) const {
    const double chord = turn == 0 ? length : 2 * length / turn * std::sin(turn / 2);
    return {position + Rotation::about_up(yaw + turn / 2) * Vec3{chord, 0, 0}, yaw + turn};
  }
};

}  // namespace hilsense

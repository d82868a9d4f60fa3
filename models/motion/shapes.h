// Paths in closed form. Each starts at the origin, facing east.
#pragma once

#include <cmath>

#include "models/motion/motion.h"

namespace hilsense {

HILSENSE_HD Motion along_line(Vec3 velocity, double time_s) {
  Motion motion;
  motion.position = time_s * velocity;
  motion.velocity = velocity;
  return motion;
}

/// Turns left, level, facing along the path. A radius of zero is a turntable.
HILSENSE_HD Motion around_circle(double radius, double yaw_rate, double time_s) {
  Motion motion;
  motion.world_from_body = Rotation::about_up(yaw_rate * time_s);
  const Vec3 forward = motion.world_from_body * Vec3{1, 0, 0};
  const Vec3 left{-forward.y, forward.x, 0};
  motion.position = radius * (Vec3{0, 1, 0} - left);
  motion.velocity = radius * yaw_rate * forward;
  motion.acceleration = radius * yaw_rate * yaw_rate * left;
  motion.angular_velocity = {0, 0, yaw_rate};
  return motion;
}

}  // namespace hilsense

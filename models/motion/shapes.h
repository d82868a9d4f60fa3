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

/// Gerono's lemniscate, (sin a, -sin 2a / 2) x `reach`, turned to start east. Level, facing along
/// the path, and turning left first.
HILSENSE_HD Motion around_figure_eight(double reach, double angular_rate, double time_s) {
  const double s = std::sin(angular_rate * time_s);
  const double c = std::cos(angular_rate * time_s);
  const double cos_twice = c * c - s * s;
  const Vec3 first{c, -cos_twice, 0};  // derivatives by the angle
  const Vec3 second_order{-s, 4 * s * c, 0};
  const Vec3 third{-c, 4 * cos_twice, 0};
  const double turn = cross(first, second_order).z / dot(first, first);
  const double change_of_turn =
      (cross(first, third).z - 2 * turn * dot(first, second_order)) / dot(first, first);
  const Motion motion{reach * Vec3{s, -s * c, 0},
                      reach * angular_rate * first,
                      reach * angular_rate * angular_rate * second_order,
                      Rotation::about_up(std::atan2(-first.x, first.y) +
                                         pi / 2),  // wraps due south, where it never faces
                      {0, 0, angular_rate * turn},
                      {0, 0, angular_rate * angular_rate * change_of_turn}};
  return placed(motion, {{}, Rotation::about_up(pi / 4)});
}

}  // namespace hilsense

#pragma once

#include "models/motion/shapes.h"

namespace hilsense {

/// A platform's scripted motion.
struct Trajectory {
  enum class Shape { still, line, circle };

  Shape shape = Shape::still;
  Pose place;     // where the path's own origin and axes lie in the world
  Vec3 velocity;  // line
  double radius = 0;
  double angular_rate = 0;

  HILSENSE_HD Motion at(double time_s) const {
    switch (shape) {
      case Shape::line:
        return placed(along_line(velocity, time_s), place);
      case Shape::circle:
        return placed(around_circle(radius, angular_rate, time_s), place);
      case Shape::still:
        break;
    }
    return placed(Motion{}, place);
  }
};

}  // namespace hilsense

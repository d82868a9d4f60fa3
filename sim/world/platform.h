#pragma once

#include "models/motion/trajectory.h"
#include "sim/config/section.h"

namespace hilsense {

/// A rigid body that carries sensors.
struct Platform {
  Trajectory trajectory;
};

Platform read_platform(Section& section);

}  // namespace hilsense

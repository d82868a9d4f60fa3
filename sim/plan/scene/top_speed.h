#pragma once

#include "models/motion/trajectory.h"

namespace hilsense {

/// A speed that the platform's origin never exceeds. That of a live one is infinite.
double top_speed(const Trajectory& trajectory, Tables tables);

}  // namespace hilsense

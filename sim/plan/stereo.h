#pragma once

#include "sim/plan/plan.h"

namespace hilsense {

/// Gives a camera that names its `left` one its baseline, once every sensor has been read.
void pair_with_left_camera(Section& camera, Plan& plan);

}  // namespace hilsense

#pragma once

#include "hilsense/v1/control.pb.h"
#include "sim/plan/world/platform.h"

namespace hilsense {

/// From the platform's `frame`, which is not the world's own. An array of the wrong size stays as
/// it is, for the packer to refuse. Throws InputError for a place that is not on Earth.
v1::State in_world_frame(v1::State state, const Platform& platform);

}  // namespace hilsense

#pragma once

#include <hilsense/v1/preview.pb.h>

#include "sim/formats/config/node.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// These throw InputError if the scene has too many triangles to show.
v1::Preview preview_of(const Plan& plan);
/// For the `scene` of a run's description.
v1::Preview preview_of_scene(Node items);

}  // namespace hilsense

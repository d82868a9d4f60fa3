#pragma once

#include <functional>

#include "kernels/rays/geometry.h"
#include "kernels/table_builder.h"
#include "models/rays/scene.h"
#include "sim/formats/config/section.h"

namespace hilsense {

/// Gives the motion of the platform of that name, or reports at the section that there is none.
using PlatformFinder = std::function<std::optional<Trajectory>(Section&, const std::string& name)>;

/// The world's `scene`.
Scene read_scene(Section& world, const PlatformFinder& find_platform, TableBuilder& tables,
                 Geometry& geometry);

}  // namespace hilsense

#pragma once

#include <functional>

#include "kernels/rays/geometry.h"
#include "kernels/table_builder.h"
#include "models/rays/scene.h"
#include "sim/formats/config/section.h"

namespace hilsense {

/// Reads a section's `platform`, and gives that platform's motion if it names one.
using PlatformFinder = std::function<std::optional<Trajectory>(Section&, const std::string& name)>;

/// The world's `scene`.
Scene read_scene(Section& world, const PlatformFinder& find_platform, TableBuilder& tables,
                 Geometry& geometry);

}  // namespace hilsense

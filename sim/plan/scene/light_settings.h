#pragma once

#include "models/rays/shading.h"
#include "sim/plan/scene/scene_settings.h"

namespace hilsense {

/// The world's `sun`, `sky` and `visibility`.
Daylight read_daylight(Section& world);

/// The world's `lamps`, with one for each member of a fleet.
std::vector<Lamp> read_lamps(Section& world, const PlatformFinder& find_platform);

}  // namespace hilsense

#pragma once

#include "kernels/table_builder.h"
#include "models/camera.h"
#include "sim/formats/config/section.h"

namespace hilsense {

inline constexpr std::array<const char*, 4> lens_names{"pinhole", "radtan", "equidistant",
                                                       "double_sphere"};

/// Gives the camera, whose size is set, its lens and the direction of each pixel.
void read_lens(Section& sensor, Camera& camera, TableBuilder& tables);

}  // namespace hilsense

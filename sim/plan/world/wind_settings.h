#pragma once

#include <cstdint>

#include "kernels/table_builder.h"
#include "models/earth/wind.h"
#include "sim/formats/config/section.h"

namespace hilsense {

Wind read_wind(Section section, std::uint64_t seed, TableBuilder& tables);

}  // namespace hilsense

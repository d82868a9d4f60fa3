// Groups of settings that recur across the rate file.
#pragma once

#include <array>

#include "models/motion/motion.h"
#include "sim/formats/config/section.h"
#include "sim/formats/tables/table_options.h"

namespace hilsense {

/// `position` and `rpy`.
Pose read_pose(Section& section, const std::string& frame);

/// A unit of the same dimension as `si_unit`.
std::optional<std::string> read_unit(Section& section, const std::string& key,
                                     const std::string& help, const std::string& si_unit);

/// The keys for what a table leaves open, which are `table_keys`.
TableOptions read_table_options(Section& section);
/// The unit of a table's values, which must be of the kind of `wanted`.
std::optional<std::string> read_value_unit(Section& section, const std::string& wanted);
inline constexpr std::array table_keys{"separator",   "decimal",   "skip_lines",
                                       "time_column", "time_unit", "date_order"};

}  // namespace hilsense

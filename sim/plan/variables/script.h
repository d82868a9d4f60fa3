// The points of a scripted variable. Both readers throw InputError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/formats/config/node.h"
#include "sim/formats/tables/table_file.h"

namespace hilsense {

struct Script {
  std::uint32_t columns = 1;
  std::vector<std::int64_t> times_ns;  // two that are equal make a jump
  std::vector<double> values;          // [point][column]
  std::string assumptions{};
};

/// One value for all the elements, or a list of one for each.
std::vector<double> values_in(const Node& node, const std::string& unit, std::uint32_t count);

/// [[time, value], ...]
Script script_from_points(const Node& points, const std::string& unit, std::uint32_t count);

/// From the named columns, or else from all but the time's.
Script script_from_table(TableFile& table, const std::vector<std::string>& columns,
                         const std::string& unit, const std::optional<std::string>& time_unit);

}  // namespace hilsense

// The points of a scripted variable. Both readers throw InputError.
#pragma once

#include <string>
#include <vector>

#include "sim/formats/config/node.h"
#include "sim/formats/tables/time_series.h"

namespace hilsense {

struct Script {
  std::uint32_t columns = 1;
  std::vector<std::int64_t> times_ns;  // two that are equal make a jump
  std::vector<double> values;          // [point][column]
  std::string assumptions{};
};

/// One value for all the elements, or a list of one for each.
std::vector<double> values_in(const Node& node, const std::string& unit, std::uint32_t count);

/// How many values `script_from_points` would make.
std::size_t values_in_points(const Node& points, std::uint32_t count);
/// [[time, value], ...]
Script script_from_points(const Node& points, const std::string& unit, std::uint32_t count);

/// From the named columns, or else from all that hold values. An empty cell takes the value that
/// the script would have without it.
Script script_from_series(const TimeSeries& series, const std::vector<std::string>& columns,
                          const std::optional<std::string>& value_unit, const std::string& unit,
                          bool is_stepped);

}  // namespace hilsense

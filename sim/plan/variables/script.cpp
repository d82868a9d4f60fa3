#include "sim/plan/variables/script.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/tables/columns.h"
#include "sim/formats/tables/holes.h"

namespace hilsense {
namespace {

std::uint32_t columns_in(const Node& points, std::uint32_t count) {
  const auto has_list = [](const Node& point) {
    return point.children.size() == 2 && point.children[1].kind == Node::Kind::list;
  };
  return std::ranges::any_of(points.children, has_list) ? count : 1;
}

}  // namespace

std::vector<double> values_in(const Node& node, const std::string& unit, std::uint32_t count) {
  if (node.kind != Node::Kind::list) return {parse_quantity(scalar_of(node), absolute(unit))};
  if (node.children.size() != count) {
    throw InputError(
        fmt::format("it has {} values, and 'count' is {}", node.children.size(), count));
  }
  std::vector<double> values;
  for (const Node& item : node.children)
    values.push_back(parse_quantity(scalar_of(item), absolute(unit)));
  return values;
}

std::size_t values_in_points(const Node& points, std::uint32_t count) {
  return points.children.size() * columns_in(points, count);
}

Script script_from_points(const Node& points, const std::string& unit, std::uint32_t count) {
  const auto is_point = [](const Node& point) {
    return point.kind == Node::Kind::list && point.children.size() == 2;
  };
  if (points.kind != Node::Kind::list || points.children.empty() ||
      !std::ranges::all_of(points.children, is_point))
    throw InputError("expected a list of times and values, as in [[0 s, 0], [20 s, 1.5]]");
  Script script;
  script.columns = columns_in(points, count);
  for (const Node& point : points.children) {
    try {
      const std::int64_t time_ns = parse_duration_ns(scalar_of(point.children[0]));
      if (!script.times_ns.empty() && time_ns < script.times_ns.back())
        throw InputError("its time is before that of the point before it");
      std::vector<double> values = values_in(point.children[1], unit, count);
      values.resize(script.columns, values[0]);
      script.values.insert(script.values.end(), values.begin(), values.end());
      script.times_ns.push_back(time_ns);
    } catch (const InputError& problem) {
      throw InputError(fmt::format("point {}: {}", script.times_ns.size() + 1, problem.what()));
    }
  }
  return script;
}

Script script_from_series(const TimeSeries& series, const std::vector<std::string>& columns,
                          const std::optional<std::string>& value_unit, const std::string& unit,
                          bool is_stepped) {
  const TableFile& table = series.table;
  if (!series.time_column)
    throw InputError(table.name() + ": it has no column titled 'time'; set 'time_column'");
  std::vector<std::size_t> chosen = columns.empty() ? series.columns : std::vector<std::size_t>{};
  for (const std::string& name : columns) chosen.push_back(find_column(table, name, "column"));
  const std::size_t rows = series.rows.size();

  Script script{
      static_cast<std::uint32_t>(chosen.size()), {}, std::vector<double>(rows * chosen.size())};
  for (const double time_ns : series.times_ns) script.times_ns.push_back(std::llround(time_ns));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Conversion to_unit =
        unit.empty() && !value_unit
            ? Conversion{}
            : conversion_of(table, chosen[i], value_unit, unit, "set 'unit' or 'column'")
                  .value_or(Conversion{});
    std::vector<double> values = series.values(chosen[i]);
    for (std::size_t row = 1; row < rows && is_stepped; ++row) {
      if (std::isnan(values[row])) values[row] = values[row - 1];
    }
    fill_holes(values, series.times_ns);
    for (std::size_t row = 0; row < rows; ++row) {
      const double value = script.values[row * chosen.size() + i] = to_unit(values[row]);
      if (!(std::abs(value) < 1e30)) throw table.error(series.rows[row], "a value is too large");
    }
  }
  script.assumptions =
      fmt::format("{}; {} rows over {}, the first at time zero", series.assumptions, rows,
                  format_duration(script.times_ns.back()));
  return script;
}

}  // namespace hilsense

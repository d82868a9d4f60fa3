#include "sim/plan/variables/script.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/tables/columns.h"
#include "sim/formats/tables/time_column.h"

namespace hilsense {
namespace {

constexpr std::size_t most_script_values = 100'000'000;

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

Script script_from_points(const Node& points, const std::string& unit, std::uint32_t count) {
  const auto is_point = [](const Node& point) {
    return point.kind == Node::Kind::list && point.children.size() == 2;
  };
  if (points.kind != Node::Kind::list || points.children.empty() ||
      !std::ranges::all_of(points.children, is_point))
    throw InputError("expected a list of times and values, as in [[0 s, 0], [20 s, 1.5]]");
  Script script;
  for (const Node& point : points.children) {
    if (point.children[1].kind == Node::Kind::list) script.columns = count;
  }
  if (points.children.size() * script.columns > most_script_values)
    throw InputError(fmt::format("it makes over {} values", most_script_values));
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

Script script_from_table(TableFile& table, const std::vector<std::string>& columns,
                         const std::string& unit, const std::optional<std::string>& time_unit) {
  const std::optional<std::size_t> time_at = TimeColumn::find(table);
  if (!time_at && !table.header().empty())
    throw InputError(table.name() + ": it has no column titled 'time'");
  std::vector<std::size_t> figures = table.columns_of_figures();
  std::erase(figures, time_at.value_or(0));
  std::vector<std::size_t> chosen = columns.empty() ? figures : std::vector<std::size_t>{};
  for (const std::string& name : columns)
    chosen.push_back(find_column(figures, name, table.header(), table.name()));
  if (chosen.empty()) throw InputError(table.name() + ": it has times but no values");
  std::vector<Conversion> conversions;
  conversions.reserve(chosen.size());
  for (const std::size_t column : chosen) {
    conversions.push_back(unit.empty() ? Conversion{}
                                       : conversion_of(table, column, unit).value_or(Conversion{}));
  }

  Script script{static_cast<std::uint32_t>(chosen.size()), {}, {}};
  TimeColumn time(table, time_at.value_or(0), time_unit);
  while (table.next_row()) {
    const std::int64_t time_ns = time.time_ns();
    if (!script.times_ns.empty() && time_ns < script.times_ns.back())
      throw table.error("its time is before that of the row above it");
    script.times_ns.push_back(time_ns);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      script.values.push_back(conversions[i](table.number(chosen[i])));
      if (!(std::abs(script.values.back()) < 1e30)) throw table.error("a value is too large");
    }
    if (script.values.size() > most_script_values)
      throw table.error(fmt::format("it holds over {} values", most_script_values));
  }
  if (script.times_ns.empty()) throw InputError(table.name() + ": it has no rows");
  const std::int64_t first_ns = script.times_ns[0];
  for (std::int64_t& time_ns : script.times_ns) time_ns -= first_ns;
  script.assumptions = fmt::format("{}, {}; {} rows over {}, the first at time zero",
                                   table.assumptions(), time.assumption(), script.times_ns.size(),
                                   format_duration(script.times_ns.back()));
  return script;
}

}  // namespace hilsense

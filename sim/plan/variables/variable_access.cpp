#include "sim/plan/variables/variable_access.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

/// Of each column, from time zero to each point.
std::vector<double> integrals_of(const VariableSource& source, Tables tables) {
  const Rows<std::int64_t> stamps = tables[source.times_ns];
  const Rows<double> values = tables[source.values];
  std::vector<double> sums(values.size);
  for (std::int64_t i = source.columns; i < values.size; ++i) {
    const std::int64_t before = i - source.columns;
    const double mean = source.is_stepped ? values[before] : (values[before] + values[i]) / 2;
    sums[i] =
        sums[before] + mean * seconds(stamps[i / source.columns] - stamps[before / source.columns]);
  }
  const std::int64_t point = std::max<std::int64_t>(
      std::upper_bound(stamps.begin(), stamps.end(), 0) - stamps.begin() - 1, 0);
  for (std::uint32_t column = 0; column < source.columns; ++column) {
    VariableSource::Piece piece = source.piece(tables, column, 0);
    piece.extra = &sums[point * source.columns + column];
    const double at_zero = piece.integral(0);
    for (std::size_t i = column; i < sums.size(); i += source.columns) sums[i] -= at_zero;
  }
  return sums;
}

}  // namespace

VariableReader VariableAccess::reader_of(const Variables::Found& found) {
  const VariablePlan& variable = variables[found.variable];
  if (found.count != 1 && found.count != instances) {
    throw InputError(
        fmt::format("it names {} elements, and the sensor has {} instance(s); set 'count', or "
                    "choose as in {}[0]",
                    found.count, instances, variable.name));
  }
  if (std::ranges::count(used, found.variable) == 0) used.push_back(found.variable);
  return {variable.source, found.first, found.count > 1 ? 1U : 0U, 1};
}

VariableReader VariableAccess::read_raw(Section& section, const Setting& setting,
                                        std::string& unit) {
  VariableReader reader;
  section.custom({setting.key, setting.help}, "", [&](const Node& node) {
    const Variables::Found found = variables.find(node.scalar);
    reader = reader_of(found);
    unit = variables[found.variable].unit;
    return printable(node.scalar);
  });
  return reader;
}

VariableReader VariableAccess::read(Section& section, const Setting& setting) {
  std::string unit;
  VariableReader reader = read_raw(section, setting, unit);
  if (unit.empty()) return reader;
  section.guard(setting.key, [&] {
    const Conversion to = conversion(unit, setting.unit.symbol);
    reader.scale = static_cast<double>(to.scale);
    if (setting.unit.kind != SettingUnit::Kind::difference)
      reader.offset = static_cast<double>(to.offset);
  });
  return reader;
}

VariableReader VariableAccess::shaft_of(const Variables::Found& found) {
  VariablePlan& variable = variables[found.variable];
  std::optional<Conversion> to = try_conversion(variable.unit, "Hz");
  if (!to) to = try_conversion(variable.unit, "rev/s");
  if (!to) throw InputError(variable.name + " needs the 'unit' of a speed: rpm, rad/s or Hz");
  if (!std::exchange(variable.is_shaft, true) && !variable.is_live)
    variable.source.integrals = tables.add(integrals_of(variable.source, tables.tables()));
  VariableReader reader = reader_of(found);
  reader.scale = static_cast<double>(to->scale);
  return reader;
}

VariableReader VariableAccess::read_shaft(Section& section, const Setting& setting) {
  VariableReader reader;
  section.custom(setting, "", [&](const Node& node) {
    reader = shaft_of(variables.find(node.scalar));
    return printable(node.scalar);
  });
  return reader;
}

std::vector<VariableReader> VariableAccess::read_shafts(Section& section, const Setting& setting) {
  constexpr std::uint32_t most_shafts = 64;
  std::vector<VariableReader> readers;
  section.custom(setting, "", [&](const Node& node) {
    const Variables::Found found = variables.find(node.scalar);
    if (found.count > most_shafts)
      throw InputError(
          fmt::format("it names {} elements, and the limit is {}", found.count, most_shafts));
    for (std::uint32_t i = 0; i < found.count; ++i)
      readers.push_back(shaft_of({{found.first + i, 1}, found.variable}));
    return printable(node.scalar);
  });
  return readers;
}

}  // namespace hilsense

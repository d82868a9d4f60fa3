#include "sim/formats/tables/columns.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/formats/tables/column_title.h"

namespace hilsense {

std::size_t find_column(const std::vector<std::size_t>& columns, const std::string& wanted,
                        const std::vector<std::string>& titles, const std::string& file) {
  for (const std::size_t column : columns) {
    if (column < titles.size() && trimmed(titles[column]) == trimmed(wanted)) return column;
  }
  for (const std::size_t column : columns) {
    const bool is_titled =
        column < titles.size() && ColumnTitle(titles[column]).name == ColumnTitle(wanted).name;
    if (is_titled || wanted == std::to_string(column + 1)) return column;
  }
  throw InputError(fmt::format("{}: it has no column of values {}{}", file, in_quotes(wanted),
                               suggestion(wanted, titles)));
}

std::optional<Conversion> conversion_of(const TableFile& table, std::size_t column,
                                        const std::string& wanted_unit) {
  if (table.header().empty()) return std::nullopt;
  const std::string& title = table.header()[column];
  const std::string unit = ColumnTitle(title).unit;
  const std::optional<Conversion> found = try_conversion(unit, wanted_unit);
  if (unit.empty() || (!found && !unit_scale(unit))) return std::nullopt;  // any other remark
  if (found) return found;
  throw InputError(fmt::format("{}: column {} is not in a unit like the sensor's or variable's, {}",
                               table.name(), in_quotes(title), in_quotes(wanted_unit)));
}

}  // namespace hilsense

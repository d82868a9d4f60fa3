// Choosing a table's columns of values. Both throw InputError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/formats/tables/table_file.h"
#include "sim/formats/tables/units.h"

namespace hilsense {

/// The one among `columns` with that title, or with that number from 1. An exact title wins.
std::size_t find_column(const std::vector<std::size_t>& columns, const std::string& wanted,
                        const std::vector<std::string>& titles, const std::string& file);

/// From the unit in a column's title. Nothing if it has none.
std::optional<Conversion> conversion_of(const TableFile& table, std::size_t column,
                                        const std::string& wanted_unit);

}  // namespace hilsense

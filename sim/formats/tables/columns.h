// Choosing a table's columns of values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/formats/tables/table_file.h"
#include "sim/formats/tables/units.h"

namespace hilsense {

/// The column with that title, or with that number from 1. An exact title wins; otherwise letter
/// case, punctuation and the unit may differ. Throws InputError, naming `key`, unless just one
/// fits.
std::size_t find_column(const std::string& wanted, const std::vector<std::string>& titles,
                        std::size_t width, const std::string& file, const std::string& key);

inline std::size_t find_column(const TableFile& table, const std::string& wanted,
                               const std::string& key) {
  return find_column(wanted, table.titles(), table.width(), table.name(), key);
}

/// From the stated unit, or else the title's. Nothing if there is none, and a warning too if it is
/// not known. For a unit of another dimension it throws InputError that ends with `remedy`. With
/// an empty remedy it does neither.
std::optional<Conversion> conversion_of(const TableFile& table, std::size_t column,
                                        const std::optional<std::string>& stated_unit,
                                        const std::string& wanted_unit, const std::string& remedy);

}  // namespace hilsense

// Times that a table writes as dates and times of day.
#pragma once

#include <optional>
#include <vector>

#include "sim/formats/tables/table_file.h"

namespace hilsense {

/// Whether it is a date without a time of day.
bool is_bare_date(std::string_view cell);

/// The first `rows` stamps of a column in nanoseconds, with NaN for those that are missing. A time
/// of day takes its date from `date_column`, and without one runs on through midnight.
std::vector<long double> read_dates(const TableFile& table, std::size_t rows, std::size_t column,
                                    std::optional<std::size_t> date_column,
                                    std::optional<DateOrder> order);

}  // namespace hilsense

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/formats/tables/table_file.h"

namespace hilsense {

/// A table as values over time, which is how signals, variables and `allan` take it.
struct TimeSeries {
  const TableFile& table;
  std::vector<std::size_t> columns{};  // of values: not times, counters or text
  std::optional<std::size_t> time_column{};
  std::vector<std::size_t> rows{};  // without those whose stamp is missing or astray
  std::vector<double> times_ns{};   // of each of those, from the first; empty if there are none
  std::string assumptions{};

  /// What its user knows beforehand.
  struct Hints {
    std::optional<double> rate_hz{};
    bool starts_with_time = false;  // if it has no titles
    bool ignores_stamps = false;
  };

  /// Throws InputError.
  static TimeSeries of(const TableFile& table, const TimeOptions& options, const Hints& hints);
  static const TimeSeries& open(FileCache& files, const std::filesystem::path& path,
                                const TableOptions& options, const Hints& hints);

  /// One for each of `rows`, with NaN where it is missing. Throws InputError if all are.
  std::vector<double> values(std::size_t column) const;
  /// For a user of all the columns, if the first looks like a time or an index.
  void warn_of_axis() const;
};

}  // namespace hilsense

// Which columns of a table give its times, and what they are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/formats/tables/table_file.h"
#include "sim/formats/tables/time_unit.h"

namespace hilsense {

struct TimeColumn {
  std::size_t column = 0;
  std::optional<std::size_t> date{};      // that a time of day belongs to
  std::optional<std::size_t> fraction{};  // of a second, in a unit of its own
  bool follows_minutes = false;           // it holds seconds, after columns of hours and of minutes

  bool uses(std::size_t other) const {
    return other == column || other == date || other == fraction ||
           (follows_minutes && other < column && other + 2 >= column);
  }
};

/// The one that the user names, or else the finest of those whose titles speak of time.
std::optional<TimeColumn> find_time_column(const TableFile& table, const TimeOptions& options);

struct Times {
  std::vector<long double> ns;  // of each row; NaN where it is missing
  std::string assumption;
};

/// The unit is the user's, or the title's, or else follows from the stamps and the clues. Warns of
/// a doubtful one, and refuses a toss-up.
Times read_times(const TableFile& table, const TimeColumn& time, const TimeOptions& options,
                 TimeClues clues = {});

}  // namespace hilsense

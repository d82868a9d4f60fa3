#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hilsense {

/// What a column's title says, if it could be that of a time.
struct TimeTitle {
  bool is_plain = false;  // as "time_ms" or "t [s]" is; "GPS fix time" needs its values to agree
  std::string unit;       // empty if it gives none

  static std::optional<TimeTitle> of(std::string_view cell);
};

/// Nothing if it is not a unit of time.
std::optional<long double> nanoseconds_in(std::string_view unit);

}  // namespace hilsense

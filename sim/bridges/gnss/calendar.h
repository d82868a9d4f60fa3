#pragma once

#include <ctime>

#include "models/core/constants.h"
#include "sim/bridges/bytes.h"

namespace hilsense::bridges {

/// The UTC date and time of the second in which an instant lies.
inline std::tm calendar_of(std::int64_t unix_ns) {
  const std::time_t whole = (unix_ns - wrapped(unix_ns, second)) / second;
  std::tm calendar{};
  gmtime_r(&whole, &calendar);
  return calendar;
}

}  // namespace hilsense::bridges

#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace hilsense {

/// An ISO 8601 date or date and time, as nanoseconds since 1970. Without a zone it is UTC.
std::optional<std::int64_t> parse_utc(std::string_view text);

std::string format_utc(std::int64_t unix_ns);

/// 2026.5 is halfway through 2026.
double decimal_year(std::int64_t unix_ns);

/// The wall clock.
std::int64_t unix_now_ns();
/// The date and time of the second in which an instant lies.
std::tm calendar_of(std::int64_t unix_ns);

}  // namespace hilsense

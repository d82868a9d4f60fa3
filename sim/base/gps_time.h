// GPS time counts from 6 January 1980, without leap seconds.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>

namespace hilsense {

inline constexpr std::int64_t gps_epoch_unix_s = 315'964'800;
inline constexpr std::int64_t gps_week_s = 604'800;

/// How far GPS time is ahead of UTC.
inline std::int64_t leap_seconds_at(std::int64_t unix_ns) {
  constexpr std::array months{198107, 198207, 198307, 198507, 198801, 199001,
                              199101, 199207, 199307, 199407, 199601, 199707,
                              199901, 200601, 200901, 201207, 201507, 201701};
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(
      std::chrono::sys_time<std::chrono::nanoseconds>(std::chrono::nanoseconds(unix_ns))));
  const int month =
      100 * static_cast<int>(date.year()) + static_cast<int>(static_cast<unsigned>(date.month()));
  return std::ranges::upper_bound(months, month) - months.begin();
}

inline std::int64_t gps_ns_of(std::int64_t unix_ns) {
  return unix_ns + (leap_seconds_at(unix_ns) - gps_epoch_unix_s) * 1'000'000'000;
}

}  // namespace hilsense

#pragma once

#include <cstdint>
#include <numbers>

namespace hilsense {

inline constexpr double pi = std::numbers::pi;
inline constexpr double two_pi = 2 * pi;
inline constexpr double radians_per_degree = pi / 180;
inline constexpr double standard_gravity = 9.80665;  // m/s^2
inline constexpr double earth_rate = 7.292115e-5;    // rad/s, WGS84
inline constexpr double zero_celsius_k = 273.15;

inline constexpr std::int64_t microsecond = 1'000;  // in nanoseconds, as all integer times are
inline constexpr std::int64_t millisecond = 1'000'000;
inline constexpr std::int64_t second = 1'000'000'000;

constexpr double seconds(std::int64_t time_ns) { return static_cast<double>(time_ns) / 1e9; }

}  // namespace hilsense

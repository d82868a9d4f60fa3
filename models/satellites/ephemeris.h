// Broadcast orbits and clocks, as IS-GPS-200 and the Galileo OS SIS ICD define them.
#pragma once

#include "models/core/constants.h"
#include "models/core/tables.h"
#include "models/core/vector.h"

namespace hilsense {

inline constexpr double light_speed = 299'792'458;
inline constexpr double l1_wavelength = light_speed / 1575.42e6;  // and Galileo's E1
inline constexpr double broadcast_earth_rate = 7.2921151467e-5;
/// A GPS satellite's id is its PRN, and a Galileo satellite's is its number plus this.
inline constexpr std::int32_t galileo_ids = 300;

/// Angles are in radians. Times are in seconds from the run's start, but for `toe_of_week`.
struct Ephemeris {
  struct Place {
    Vec3 position;  // Earth-fixed
    double clock_s;
  };

  std::int32_t id = 0;
  double from_s = -HUGE_VAL;  // when it is the one in use
  double until_s = HUGE_VAL;
  double toc = 0;
  double toe = 0;
  double toe_of_week = 0;
  double issue = 0;
  double af0 = 0;
  double af1 = 0;
  double af2 = 0;
  double group_delay = 0;
  double sqrt_a = 0;
  double e = 0;
  double m0 = 0;
  double delta_n = 0;
  double omega = 0;
  double omega0 = 0;
  double omega_dot = 0;
  double i0 = 0;
  double i_dot = 0;
  double cuc = 0;
  double cus = 0;
  double crc = 0;
  double crs = 0;
  double cic = 0;
  double cis = 0;

  HILSENSE_HD bool is_galileo() const { return id > galileo_ids; }
  HILSENSE_HD double sqrt_mu() const {
    return std::sqrt(is_galileo() ? 3.986004418e14 : 3.986005e14);
  }
  HILSENSE_HD double mean_motion() const {
    return sqrt_mu() / (sqrt_a * sqrt_a * sqrt_a) + delta_n;
  }

  /// The clock is that of the L1 signal, with the relativistic term.
  HILSENSE_HD Place at(double time_s) const {
    constexpr int newton_steps = 5;  // enough up to an eccentricity of 0.5
    const double age = time_s - toe;
    const double mean = m0 + mean_motion() * age;
    double eccentric = mean;
    for (int step = 0; step < newton_steps && e > 0; ++step)
      eccentric -= (eccentric - e * std::sin(eccentric) - mean) / (1 - e * std::cos(eccentric));
    const double sine = std::sin(eccentric);
    const double cosine = std::cos(eccentric);
    const double plain = std::atan2(std::sqrt(1 - e * e) * sine, cosine - e) + omega;
    const double sin2 = std::sin(2 * plain);
    const double cos2 = std::cos(2 * plain);
    const double latitude = plain + cus * sin2 + cuc * cos2;
    const double radius = sqrt_a * sqrt_a * (1 - e * cosine) + crs * sin2 + crc * cos2;
    const double tilt = i0 + i_dot * age + cis * sin2 + cic * cos2;
    const double node = omega0 + omega_dot * age - broadcast_earth_rate * (age + toe_of_week);
    const Vec3 ascending{std::cos(node), std::sin(node), 0};
    const Vec3 highest =
        std::cos(tilt) * Vec3{-ascending.y, ascending.x, 0} + Vec3{0, 0, std::sin(tilt)};
    const double since = time_s - toc;
    return {radius * (std::cos(latitude) * ascending + std::sin(latitude) * highest),
            af0 + since * (af1 + since * af2) - group_delay -
                2 * sqrt_mu() * e * sqrt_a * sine / (light_speed * light_speed)};
  }
};

/// One satellite's ephemerides, in order.
struct Satellite {
  Table<Ephemeris> ephemerides;

  /// Null if none holds then.
  HILSENSE_HD const Ephemeris* at(double time_s, Tables tables) const {
    const Rows<Ephemeris> all = tables[ephemerides];
    const std::int64_t found =
        partition_point(0, all.size, [&](std::int64_t i) { return all[i].until_s <= time_s; });
    return found < all.size && all[found].from_s <= time_s ? &all[found] : nullptr;
  }
};

/// A signal's way through a vacuum, less the satellite's clock.
struct Ranging {
  double range;
  double rate;

  /// For an antenna with that Earth-fixed position and velocity. `distance` is right to 100 m.
  HILSENSE_HD static Ranging of(const Ephemeris& ephemeris, double time_s, double distance,
                                Vec3 position, Vec3 velocity) {
    constexpr double half_step_s = 0.01;
    const double flight_s = distance / light_speed;
    std::array<double, 2> ranges{};
    HILSENSE_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const double shift_s = side == 0 ? -half_step_s : half_step_s;
      double own_flight_s = flight_s;
      HILSENSE_NO_UNROLL
      for (int round = 0; round < 2; ++round) {
        const Ephemeris::Place sender = ephemeris.at(time_s + shift_s - own_flight_s);
        // The Earth turns while the signal is under way.
        const Vec3 turn{0, 0, -broadcast_earth_rate * own_flight_s};
        const Vec3 swept = cross(turn, sender.position);
        const double length = norm(sender.position + swept + 0.5 * cross(turn, swept) - position -
                                   shift_s * velocity);
        own_flight_s = length / light_speed;
        ranges[side] = length - light_speed * sender.clock_s;
      }
    }
    return {(ranges[0] + ranges[1]) / 2, (ranges[1] - ranges[0]) / (2 * half_step_s)};
  }
};

}  // namespace hilsense

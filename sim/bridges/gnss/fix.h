#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "models/core/constants.h"
#include "models/core/vector.h"
#include "sim/bridges/bytes.h"

namespace hilsense::bridges {

/// One solution of a GNSS receiver, in the units of hilsense.v1.Gnss.
struct Fix {
  enum Type { none = 0, three_dimensional = 3, differential = 4, rtk_float = 5, rtk_fixed = 6 };

  /// Of the line to a second antenna.
  struct Bearing {
    double heading;
    double accuracy;
    Vec3 baseline;
  };

  /// One satellite above the mask.
  struct Signal {
    bool is_galileo = false;
    int number = 0;
    double azimuth = 0;
    double elevation = 0;
    double strength = 0;  // zero if it is blocked
    bool is_used = false;
    double pseudorange = 0;
    double phase = 0;
    double doppler = 0;
    double lock_s = 0;
  };

  std::int64_t unix_ns = 0;
  Type type = none;  // without a fix, all below but `satellites` are zero
  int satellites = 0;
  double latitude = 0;
  double longitude = 0;
  double altitude = 0;
  double ellipsoid_height = 0;
  Vec3 velocity;
  Vec3 position_accuracy;
  Vec3 velocity_accuracy;
  bool has_two_antennas = false;
  std::optional<Bearing> bearing{};
  std::int64_t uptime_ns = 0;
  bool has_sky = false;
  bool is_raw = false;
  std::int64_t raw_unix_ns = 0;       // without the errors of the stamp, which ranges do not have
  std::array<double, 4> dilutions{};  // east, north, up and time
  std::vector<Signal> signals{};      // GPS first, by number

  bool exists() const { return type != none; }
  double ground_speed() const { return std::hypot(velocity.x, velocity.y); }
  double horizontal_accuracy() const {
    return std::hypot(position_accuracy.x, position_accuracy.y);
  }

  /// Clockwise from true north, as `in_steps` gives it.
  std::int64_t course(std::int64_t steps) const {
    return in_steps(std::atan2(velocity.x, velocity.y), steps);
  }

  /// An angle in whole `steps` to the degree, from zero to below a full turn.
  static std::int64_t in_steps(double angle, std::int64_t steps) {
    const double degrees = std::remainder(angle, two_pi) / radians_per_degree;
    return wrapped(saturated<std::int32_t>(degrees * static_cast<double>(steps)), 360 * steps);
  }

  /// Without a sky, a dilution of precision is a deviation over a nominal ranging error.
  double dilution(double of_sky, double deviation) const {
    constexpr double ranging_error = 2;
    constexpr double worst = 99.99;
    if (!exists()) return worst;
    return std::fmin(has_sky ? std::abs(of_sky) : std::max(deviation / ranging_error, 0.5), worst);
  }
  double edop() const { return dilution(dilutions[0], position_accuracy.x); }
  double ndop() const { return dilution(dilutions[1], position_accuracy.y); }
  double hdop() const {
    return dilution(std::hypot(dilutions[0], dilutions[1]), horizontal_accuracy());
  }
  double vdop() const { return dilution(dilutions[2], position_accuracy.z); }
  double tdop() const { return dilution(dilutions[3], 0); }
  double pdop() const { return std::min(std::hypot(hdop(), vdop()), 99.99); }
};

}  // namespace hilsense::bridges

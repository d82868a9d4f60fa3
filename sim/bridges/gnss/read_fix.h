#pragma once

#include <hilsense/v1/gnss.pb.h>

#include "sim/bridges/gnss/fix.h"
#include "sim/bridges/source.h"

namespace hilsense::bridges {

/// A sample that is no place on Earth, as a fault can make it, has no fix.
inline Fix read_fix(const v1::Gnss& frame, const Sample& sample, std::int64_t unix_ns) {
  const int type = saturated<std::uint8_t>(sample.scalar(frame.fix_type()));
  Fix fix{unix_ns,
          static_cast<Fix::Type>(std::min<int>(type, Fix::rtk_fixed)),
          saturated<std::uint8_t>(sample.scalar(frame.satellites())),
          sample.scalar(frame.latitude()),
          sample.scalar(frame.longitude()),
          sample.scalar(frame.altitude()),
          sample.scalar(frame.ellipsoid_height()),
          sample.vector(frame.velocity()),
          sample.vector(frame.position_accuracy()),
          sample.vector(frame.velocity_accuracy())};
  const bool is_finite = std::isfinite(fix.altitude + fix.ellipsoid_height + norm(fix.velocity) +
                                       norm(fix.position_accuracy) + norm(fix.velocity_accuracy));
  if (type < Fix::three_dimensional || !is_finite || std::abs(fix.latitude) > 90 ||
      std::abs(fix.longitude) > 180) {
    const int satellites = fix.satellites;
    fix = {};
    fix.unix_ns = unix_ns;
    fix.satellites = satellites;
  }
  const Fix::Bearing bearing{sample.scalar(frame.heading()),
                             sample.scalar(frame.heading_accuracy()),
                             sample.vector(frame.baseline())};
  if (fix.exists() && std::isfinite(bearing.heading + bearing.accuracy + norm(bearing.baseline)))
    fix.bearing = bearing;
  fix.has_two_antennas = !frame.heading().empty();
  fix.uptime_ns = sample.time_ns;
  return fix;
}

}  // namespace hilsense::bridges

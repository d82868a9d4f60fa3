#pragma once

#include <hilsense/v1/gnss.pb.h>

#include "sim/bridges/gnss/fix.h"
#include "sim/bridges/source.h"

namespace hilsense::bridges {

/// A sample that is no place on Earth, as a fault can make it, has no fix.
inline Fix read_fix(const v1::Gnss& frame, const Sample& sample, std::int64_t unix_ns) {
  const int type = saturated<std::uint8_t>(sample.scalar(frame.fix_type()));
  const Fix fix{unix_ns,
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
  if (type >= Fix::three_dimensional && is_finite && std::abs(fix.latitude) <= 90 &&
      std::abs(fix.longitude) <= 180) {
    return fix;
  }
  Fix none;
  none.unix_ns = unix_ns;
  none.satellites = fix.satellites;
  return none;
}

}  // namespace hilsense::bridges

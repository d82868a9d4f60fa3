#pragma once

#include <hilsense/v1/gnss.pb.h>

#include "models/satellites/channel.h"
#include "sim/bridges/gnss/fix.h"
#include "sim/bridges/source.h"

namespace hilsense::bridges {

/// The strongest, as many as the fix counts, are those that it used.
inline void read_signals(const v1::Gnss& frame, const Sample& sample, Fix& fix) {
  const auto at = [&](const auto& array, std::size_t size, std::size_t i) {
    const std::size_t index = static_cast<std::size_t>(sample.index) * size + i;
    return std::cmp_less(index, array.size()) ? static_cast<double>(array[static_cast<int>(index)])
                                              : 0;
  };
  fix.has_sky = !frame.satellite_id().empty();
  fix.is_raw = !frame.pseudorange().empty();
  for (std::size_t i = 0; i < fix.dilutions.size(); ++i)
    fix.dilutions.at(i) = at(frame.dilution(), 4, i);
  for (std::size_t i = 0; fix.has_sky && i < gnss_channels; ++i) {
    const auto own = [&](const auto& array) { return at(array, gnss_channels, i); };
    const int id = saturated<std::uint16_t>(own(frame.satellite_id()));
    if (id % 100 == 0 || id > galileo_ids + 99) continue;
    fix.signals.push_back({id > galileo_ids, id % 100, own(frame.azimuth()), own(frame.elevation()),
                           std::fmax(own(frame.carrier_to_noise()), 0), false,
                           own(frame.pseudorange()), own(frame.carrier_phase()),
                           own(frame.doppler()), own(frame.lock_time())});
  }
  std::ranges::sort(fix.signals, std::greater(), &Fix::Signal::strength);
  for (int rank = 0; Fix::Signal & signal : fix.signals)
    signal.is_used = fix.exists() && signal.strength > 0 && rank++ < fix.satellites;
  std::ranges::sort(fix.signals, {},
                    [](const Fix::Signal& own) { return std::pair(own.is_galileo, own.number); });
}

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
  fix.raw_unix_ns = unix_ns - sample.stamp_ns + sample.time_ns;
  read_signals(frame, sample, fix);
  return fix;
}

}  // namespace hilsense::bridges

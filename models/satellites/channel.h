#pragma once

#include "models/satellites/ephemeris.h"

namespace hilsense {

/// A receiver has this many. A satellite keeps its own for as long as it is above the mask.
inline constexpr std::size_t gnss_channels = 32;

/// Which of the satellites' arrays a receiver's frames have.
enum class SatelliteArrays : std::uint8_t { none, sky, raw };

/// East, north and up, for an azimuth clockwise from north.
HILSENSE_HD Vec3 toward_sky(double azimuth, double elevation) {
  const double level = std::cos(elevation);
  return {level * std::sin(azimuth), level * std::cos(azimuth), std::sin(elevation)};
}

/// In dB-Hz, of a direct signal at a patch antenna.
HILSENSE_HD float open_sky_strength(double sine_of_elevation) {
  return static_cast<float>(36 + 12 * sine_of_elevation);
}

/// A measurement's variance is inversely proportional to it. It is 1 at 45 dB-Hz.
HILSENSE_HD double weight_of_strength(double db_hz) { return std::pow(10.0, (db_hz - 45) / 10); }

}  // namespace hilsense

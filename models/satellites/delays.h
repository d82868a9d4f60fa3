// What the atmosphere adds to an L1 range, in metres. Azimuths run clockwise from north.
#pragma once

#include "models/earth/geodesy.h"
#include "models/satellites/ephemeris.h"

namespace hilsense {

/// Klobuchar's model, as IS-GPS-200 gives it. It delays the code and advances the carrier.
struct Ionosphere {
  // Those of a day of moderate solar activity.
  std::array<double, 4> alpha{1.1176e-8, 7.4506e-9, -5.9605e-8, -5.9605e-8};
  std::array<double, 4> beta{90112, 16384, -196610, -65536};

  HILSENSE_HD double delay(const Geodetic& place, double azimuth, double elevation,
                           double gps_time_of_day_s) const {
    constexpr double day_s = 86400;
    constexpr double at_night_s = 5e-9;
    // The model works in semicircles, at the point where the signal crosses a thin shell.
    const double rise = elevation / pi;
    const double arc = 0.0137 / (rise + 0.11) - 0.022;
    const double north =
        std::fmin(std::fmax(place.latitude / pi + arc * std::cos(azimuth), -0.416), 0.416);
    const double east = place.longitude / pi + arc * std::sin(azimuth) / std::cos(pi * north);
    const double magnetic = north + 0.064 * std::cos(pi * (east - 1.617));
    const auto cubic = [&](const std::array<double, 4>& c) {
      return c[0] + magnetic * (c[1] + magnetic * (c[2] + magnetic * c[3]));
    };
    const double local_s = day_s * part_turn(east / 2 + gps_time_of_day_s / day_s);
    const double phase = two_pi * (local_s - 50400) / std::fmax(cubic(beta), 72000);
    const double square = phase * phase;
    const double by_day_s = std::fabs(phase) < 1.57 ? std::fmax(cubic(alpha), 0) *
                                                          (1 - square / 2 + square * square / 24)
                                                    : 0;
    const double low = 0.53 - rise;
    return light_speed * (1 + 16 * low * low * low) * (at_night_s + by_day_s);
  }
};

/// Saastamoinen's model at the zenith, in the standard atmosphere at 70% humidity.
HILSENSE_HD double zenith_troposphere(const Geodetic& place) {
  constexpr double humidity = 0.7;
  const double height = std::fmin(std::fmax(place.ellipsoid_height, 0), 44e3);
  const double kelvin = std::fmax(288.15 - 6.5e-3 * height, 216.65);
  const double air_hpa = 1013.25 * std::pow(1 - 2.2557e-5 * height, 5.2568);
  const double vapour_hpa = humidity * 6.108 * std::exp((17.15 * kelvin - 4684) / (kelvin - 38.45));
  const double gravity = 1 - 0.00266 * std::cos(2 * place.latitude) - 2.8e-7 * height;
  return 0.0022768 * air_hpa / gravity + 0.002277 * (1255 / kelvin + 0.05) * vapour_hpa;
}

}  // namespace hilsense

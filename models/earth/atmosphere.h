// The U.S. Standard Atmosphere of 1976: dry air at rest, in layers of constant lapse rate. Another
// sea-level temperature shifts every layer alike. Above 86 km the last temperature holds.
#pragma once

#include <array>
#include <cmath>

#include "models/core/constants.h"
#include "models/core/portable.h"

namespace hilsense {

struct Air {
  static constexpr double gas_constant = 8314.32 / 28.9644;

  double pressure = 101325;
  double temperature_k = 288.15;

  HILSENSE_HD double density() const { return pressure / (gas_constant * temperature_k); }
};

HILSENSE_HD Air air_at(Air sea_level, double altitude) {
  struct Layer {
    double top;
    double kelvin_per_metre;
  };
  constexpr std::array<Layer, 8> layers{{{11e3, -6.5e-3},
                                         {20e3, 0},
                                         {32e3, 1e-3},
                                         {47e3, 2.8e-3},
                                         {51e3, 0},
                                         {71e3, -2.8e-3},
                                         {84852, -2e-3},
                                         {1e30, 0}}};
  constexpr double earth_radius = 6356766;
  constexpr double gravity_over_gas_constant = standard_gravity * 28.9644 / 8314.32;

  const double geopotential = earth_radius * altitude / (earth_radius + altitude);
  Air air = sea_level;
  double bottom = 0;
  HILSENSE_UNROLL
  for (const Layer& layer : layers) {
    const double rise = std::fmin(geopotential, layer.top) - bottom;
    const double top_k = air.temperature_k + layer.kelvin_per_metre * rise;
    const double metres_per_kelvin =
        layer.kelvin_per_metre == 0 ? rise / top_k
                                    : std::log(top_k / air.temperature_k) / layer.kelvin_per_metre;
    air = {air.pressure * std::exp(-gravity_over_gas_constant * metres_per_kelvin), top_k};
    if (geopotential <= layer.top) break;
    bottom = layer.top;
  }
  return air;
}

}  // namespace hilsense

// Settings that the sensors which cast rays share.
#pragma once

#include "sim/formats/config/section.h"

namespace hilsense {

inline float read_float(Section& section, const Setting& setting, double fallback) {
  return static_cast<float>(section.number(setting, fallback));
}

/// Zero, which turns the effect off, if it is absent.
inline float read_optional_float(Section& section, const Setting& setting) {
  return static_cast<float>(section.optional_number(setting).value_or(0));
}

template <class Model>
void read_reach(Section& sensor, Model& model, double usual_max_range) {
  model.min_range = read_float(
      sensor,
      {"min_range",
       "Minimum range; a nearer surface blocks the ray, unless it is on the sensor's own platform",
       "m",
       {0, 1e6}},
      0);
  model.max_range = read_float(
      sensor,
      {"max_range", "Maximum range; farther surfaces are not detected", "m", {0, 1e6, true}},
      usual_max_range);
  if constexpr (requires { model.layout; }) model.layout.reach += model.max_range;
  if (model.min_range >= model.max_range) sensor.error("min_range", "it must be below 'max_range'");
}

}  // namespace hilsense

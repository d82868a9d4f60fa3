#include "models/airspeed.h"

#include "sim/plan/sensors/error_terms.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {

template <>
Airspeed read_model<Airspeed>(Section& sensor, const Setup& setup) {
  Airspeed pitot;
  pitot.earth = setup.world.earth();
  pitot.sea_level = setup.world.sea_level_air();
  pitot.wind = setup.world.wind();
  pitot.errors = read_error_terms<1>(sensor, {"differential_pressure", "Pa"}, setup);
  pitot.errors.converter = read_converter(sensor, "Pa");
  pitot.temperature = read_temperature(sensor);
  check_temperature_has_effect(sensor, {sensor});
  pitot.reports_bias = read_true_bias(sensor);
  return pitot;
}

}  // namespace hilsense

// A pitot-static tube that points along its mount's forward axis. With p the static pressure, and M
// the Mach number of the air along that axis:
//
//   differential_pressure = errors(p ((1 + M^2 / 5)^3.5 - 1))
//
// At low speed that is density x speed^2 / 2. From Mach 1 on it is Rayleigh's formula, for a shock
// ahead of the tube. Air from behind gives a negative reading.
// Left out: the airframe's own flow around the tube, and ice.
#pragma once

#include <array>
#include <string_view>

#include "models/core/context.h"
#include "models/core/contract.h"
#include "models/core/error_chain.h"
#include "models/earth/atmosphere.h"
#include "models/earth/geodesy.h"
#include "models/earth/wind.h"

namespace hilsense {

struct Airspeed {
  static constexpr std::string_view type = "airspeed";
  static constexpr std::string_view message = "Airspeed";
  static constexpr bool mounted = true;

  using State = ErrorChain<1>::State;

  struct Sample {
    std::array<float, 1> pressure;
    std::array<float, 1> bias;
  };

  struct Drive {
    double pressure;
    ErrorChain<1>::Drift drift;
  };

  Earth earth;
  Air sea_level;
  Wind wind;
  ErrorChain<1> errors;
  Temperature temperature;
  bool reports_bias = false;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  HILSENSE_HD Drive drive(const Context& context, const Noise& noise) const {
    const Motion motion = context.motion();
    const Air air = air_at(sea_level, earth.locate(earth.earth_centred(motion.position)).altitude);
    const double speed =
        dot(motion.world_from_body * Vec3{1, 0, 0},
            motion.velocity - wind.at(motion.position, context.time_s(), context.tables));
    return {std::copysign(impact_pressure(air, speed), speed), errors.drift(context.sample, noise)};
  }

  HILSENSE_HD void step(State& state, const Drive& drive, std::int64_t sample) const {
    errors.step(state, {drive.pressure}, drive.drift, sample);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    const double kelvin = temperature.kelvin(context.time_s());
    return {errors.measure(state, kelvin, context.sample, noise),
            to_floats(errors.bias(state, kelvin))};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("differential_pressure", "Pa", sample.pressure);
    if (reports_bias) field("differential_pressure_bias", "Pa", sample.bias, FieldRole::truth);
  }

 private:
  HILSENSE_HD static double impact_pressure(Air air, double speed) {
    const double mach2 = speed * speed / (1.4 * Air::gas_constant * air.temperature_k);
    const double base = mach2 < 1 ? 1 + mach2 / 5 : 7.2 * mach2 / (7 * mach2 - 1);
    const double factor = mach2 < 1 ? base : 1.2 * mach2;
    return air.pressure * (factor * base * base * std::sqrt(base) - 1);
  }
};

}  // namespace hilsense

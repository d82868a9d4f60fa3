// Static pressure in the standard atmosphere, at the altitude that a GNSS receiver would report:
//
//   pressure = errors(atmosphere(altitude))
//
// The sensor is as warm as the air around it, unless it has a temperature of its own.
// Left out: weather, humidity, and the dynamic pressure of moving air.
#pragma once

#include <array>
#include <string_view>

#include "models/core/context.h"
#include "models/core/contract.h"
#include "models/core/error_chain.h"
#include "models/earth/atmosphere.h"
#include "models/earth/geodesy.h"

namespace hilsense {

struct Barometer {
  static constexpr std::string_view type = "barometer";
  static constexpr std::string_view message = "Barometer";
  static constexpr bool mounted = true;

  struct State {
    ErrorChain<1>::State errors;
    double temperature_k = 0;
  };

  struct Sample {
    std::array<float, 1> pressure;
    std::array<float, 1> temperature;
    std::array<float, 1> bias;
  };

  struct Drive {
    double pressure;
    double temperature_k;
    ErrorChain<1>::Drift drift;
  };

  Earth earth;
  Air sea_level;
  ErrorChain<1> errors;
  Temperature temperature;
  bool has_own_temperature = false;
  bool reports_bias = false;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  HILSENSE_HD Drive drive(const Context& context, const Noise& noise) const {
    const Air air =
        air_at(sea_level, earth.locate(earth.earth_centred(context.motion().position)).altitude);
    return {air.pressure,
            has_own_temperature ? temperature.kelvin(context.time_s()) : air.temperature_k,
            errors.drift(context.sample, noise)};
  }

  HILSENSE_HD void step(State& state, const Drive& drive, std::int64_t sample) const {
    state.temperature_k = drive.temperature_k;
    errors.step(state.errors, {drive.pressure}, drive.drift, sample);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    return {errors.measure(state.errors, state.temperature_k, context.sample, noise),
            {static_cast<float>(state.temperature_k)},
            to_floats(errors.bias(state.errors, state.temperature_k))};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("pressure", "Pa", sample.pressure);
    field("temperature", "K", sample.temperature);
    if (reports_bias) field("pressure_bias", "Pa", sample.bias, FieldRole::truth);
  }
};

}  // namespace hilsense

// An ultrasonic or single-beam range finder, looking along its mount's forward axis:
//
//   range = errors(the nearest surface within the cone)
//
// A cone is 61 rays in four rings around the axis. With nothing in reach the reading is infinite,
// and with a surface inside the minimum range it is minus infinity.
// Left out: the loss of echoes from slanted surfaces, and the speed of sound's change.
#pragma once

#include <string_view>

#include "models/core/context.h"
#include "models/core/error_chain.h"
#include "models/rays/beam.h"

namespace hilsense {

struct RangeFinder {
  static constexpr std::string_view type = "range";
  static constexpr std::string_view message = "Range";
  static constexpr bool mounted = true;
  static constexpr bool traces = true;

  struct State {
    ErrorChain<1>::State errors;
    float nearest = no_return;
    Neighbours neighbours;
  };

  using Sample = std::array<float, 1>;

  Beam beam;
  ErrorChain<1> errors;
  Temperature temperature;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  template <class Tracer>
  HILSENSE_HD void advance(State& state, const Context& context, const Noise& noise,
                           const Tracer& tracer) const {
    state.nearest = beam.nearest(context.motion(), state.neighbours, context, tracer);
    errors.advance(state.errors, {fminf(state.nearest, beam.max_range)}, context.sample, noise);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    if (state.nearest == no_return) return {no_return};
    if (state.nearest < beam.min_range) return {too_close};
    return errors.measure(state.errors, temperature.kelvin(context.time_s()), context.sample,
                          noise);
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("range", "m", sample);
  }
};

}  // namespace hilsense

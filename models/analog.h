// One channel of a data acquisition system:
//
//   value = errors(gain (sum of waveforms + white noise + pink noise))
//
// Each instance draws its gain and its phase shift once, at the start.
// Left out: crosstalk, multiplexer skew and aperture jitter.
#pragma once

#include <array>
#include <string_view>

#include "models/core/context.h"
#include "models/core/error_chain.h"
#include "models/signals/pink_noise.h"
#include "models/signals/waveform.h"

namespace hilsense {

struct Analog {
  static constexpr std::string_view type = "analog";
  static constexpr std::string_view message = "Analog";
  static constexpr bool mounted = false;

  struct State {
    double gain = 1;
    double shift_turns = 0;
    PinkNoise::State pink{};
    ErrorChain<1>::State errors{};
  };

  using Sample = std::array<float, 1>;

  Table<Waveform> waveforms;
  double white_deviation = 0;
  PinkNoise pink;
  double gain_deviation = 0;
  double widest_shift_turns = 0;
  ErrorChain<1> errors;
  Temperature temperature;
  std::array<char, 32> unit{};

  HILSENSE_HD State init(const Noise& noise) const {
    constexpr Channel gain = Channel::named("gain");
    constexpr Channel shift = Channel::named("shift");
    State state;
    state.gain += gain_deviation * noise.normal(gain, 0);
    state.shift_turns = widest_shift_turns * noise.symmetric(shift, 0);
    return state;
  }

  HILSENSE_HD void advance(State& state, const Context& context, const Noise& noise) const {
    constexpr Channel white = Channel::named("signal");
    double signal = pink.advance(state.pink, context.sample, noise);
    if (white_deviation > 0) signal += white_deviation * noise.normal(white, context.sample);
    for (const Waveform& waveform : context.tables[waveforms]) {
      signal += waveform.at(context.time_ns, state.shift_turns, context.instance, context.tables);
    }
    errors.advance(state.errors, {state.gain * signal}, context.sample, noise);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    return errors.measure(state.errors, temperature.kelvin(context.time_s()), context.sample,
                          noise);
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("values", unit.data(), sample);
  }
};

}  // namespace hilsense

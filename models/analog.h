// One channel of a data acquisition system:
//
//   value = zero + errors(harness faults(gain x the sum of the signal's parts))
//
// Each instance draws its gain and its phase shift once, at the start. Every part passes the
// error chain's low-pass filter before it is sampled.
// Left out: crosstalk, multiplexer skew and aperture jitter.
#pragma once

#include <array>
#include <string_view>

#include "models/core/context.h"
#include "models/core/error_chain.h"
#include "models/signals/noise_shaping.h"
#include "models/signals/part.h"
#include "models/signals/pink_noise.h"
#include "models/signals/playback.h"
#include "models/signals/rotating.h"
#include "models/signals/waveform.h"

namespace hilsense {

struct Analog {
  static constexpr std::string_view type = "analog";
  static constexpr std::string_view message = "Analog";
  static constexpr bool mounted = false;

  struct State {
    double gain = 1;
    double shift_turns = 0;
    double broadband = 0;  // white and pink noise, unfiltered
    PinkNoise::State pink{};
    ErrorChain<1>::State errors{};
  };

  struct Drive {
    double white;
    PinkNoise::Drive pink;
    ErrorChain<1>::Drift drift;
    double pink_share;
    double variables;
  };

  /// Shares of the variances of all the white and all the pink noise.
  struct NoiseShare {
    double white;
    double pink;
  };

  using Sample = std::array<float, 1>;

  Table<Part<Waveform>> waveforms;
  Table<Part<Rotating>> rotating;
  Table<Part<Playback>> recordings;
  Table<Part<VariableReader>> variables;
  Table<Part<NoiseShare>> noises;  // empty if they are steady
  std::uint32_t fault_target = 0;
  double white_deviation = 0;
  PinkNoise pink;
  NoiseShaping shaping;
  double gain_deviation = 0;
  double widest_shift_turns = 0;
  ErrorChain<1> errors;
  Temperature temperature;
  double zero = 0;  // of the scale that the channel works on, such as Celsius, in `unit`
  std::array<char, 32> unit{};

  HILSENSE_HD State init(const Noise& noise) const {
    constexpr Channel gain = Channel::named("gain");
    constexpr Channel shift = Channel::named("shift");
    State state;
    state.gain += gain_deviation * noise.normal(gain, 0);
    state.shift_turns = widest_shift_turns * noise.symmetric(shift, 0);
    return state;
  }

  HILSENSE_HD Drive drive(const Context& context, const Noise& noise) const {
    constexpr Channel channel = Channel::named("signal");
    const std::int64_t sample = context.sample;
    const double white = white_deviation > 0 ? shaping.share(sample) * white_deviation *
                                                   noise.normal(channel, sample)
                                             : 0;
    Drive drive{white, pink.drive(sample, noise), errors.drift(sample, noise), 1, 0};
    if (noises.size > 0) {
      NoiseShare present{};
      for (const Part<NoiseShare>& part : context.tables[noises]) {
        const double weight = part.weight.at(context);
        present.white += weight * weight * part.source.white;
        present.pink += weight * weight * part.source.pink;
      }
      drive.white *= std::sqrt(present.white);
      drive.pink_share = std::sqrt(present.pink);
    }
    for (const Part<VariableReader>& part : context.tables[variables])
      drive.variables += part.weight.at(context) * part.source.at(context);
    return drive;
  }

  HILSENSE_HD void step(State& state, const Drive& drive, std::int64_t sample) const {
    const double now = drive.pink_share * pink.step(state.pink, drive.pink, sample) + drive.white;
    const double before = sample == 0 ? now : state.broadband;
    state.broadband = now;
    const double sampled = shaping.now * now + shaping.before * before + drive.variables;
    errors.step(state.errors, {state.gain * sampled}, drive.drift, sample);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    double signal = shaping.bypass * state.broadband;
    for (const Part<Waveform>& part : context.tables[waveforms])
      signal += part.weight.at(context) * part.source.at(context.time_ns, state.shift_turns);
    for (const Part<Rotating>& part : context.tables[rotating])
      signal += part.weight.at(context) * part.source.at(context, state.shift_turns);
    for (const Part<Playback>& part : context.tables[recordings])
      signal += part.weight.at(context) * part.source.at(context);
    signal *= state.gain;
    if (const InputFaults faults = InputFaults::of(fault_target, context.tables); faults.size > 0) {
      const double sampled = state.errors[0].filter.output();
      signal = faults.changed(sampled + signal, context.instance, context.time_ns) - sampled;
    }
    const Sample reading = errors.measure(state.errors, temperature.kelvin(context.time_s()),
                                          context.sample, noise, {signal});
    return {static_cast<float>(zero + reading[0])};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("values", unit.data(), sample);
  }
};

}  // namespace hilsense

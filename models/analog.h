// One channel of a data acquisition system:
//
//   value = zero + errors(gain (waveforms + recordings + white noise + pink noise))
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
#include "models/signals/pink_noise.h"
#include "models/signals/playback.h"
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
  };

  using Sample = std::array<float, 1>;

  Table<Waveform> waveforms;
  Table<Playback> recordings;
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
    return {white, pink.drive(sample, noise), errors.drift(sample, noise)};
  }

  HILSENSE_HD void step(State& state, const Drive& drive, std::int64_t sample) const {
    const double now = pink.step(state.pink, drive.pink, sample) + drive.white;
    const double before = sample == 0 ? now : state.broadband;
    state.broadband = now;
    errors.step(state.errors, {state.gain * (shaping.now * now + shaping.before * before)},
                drive.drift, sample);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    double signal = shaping.bypass * state.broadband;
    for (const Waveform& waveform : context.tables[waveforms])
      signal += waveform.at(context.time_ns, state.shift_turns);
    for (const Playback& recording : context.tables[recordings]) signal += recording.at(context);
    const Sample reading = errors.measure(state.errors, temperature.kelvin(context.time_s()),
                                          context.sample, noise, {state.gain * signal});
    return {static_cast<float>(zero + reading[0])};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("values", unit.data(), sample);
  }
};

}  // namespace hilsense

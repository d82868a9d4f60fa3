// A tone or a train of impacts that follows a shaft, or that is modulated or slips:
//
//   turns  = order x the shaft's angle / 2 pi + phase, or else frequency x t + phase
//   tone   = amplitude m(turns) sin(2 pi turns)
//   impact = amplitude m(n) exp(-age / decay) sin(2 pi resonance age),
//            struck at turns = n + slip(n)
//   m(x)   = 1 + depth cos(2 pi ratio x)
//
// A tone passes the low-pass filter as a steady tone of its present frequency would.
// Left out: slip that adds up from one impact to the next.
#pragma once

#include <cmath>

#include "models/core/variable.h"
#include "models/signals/complex.h"

namespace hilsense {

struct Rotating {
  static constexpr int most_impacts = 1000;  // that ring at once

  VariableReader shaft;     // scaled to this part's turns a second
  double frequency_hz = 0;  // without a shaft
  double amplitude = 0;
  double phase_turns = 0;
  double modulation_ratio = 0;
  double modulation_depth = 0;
  double pole = 0;  // zero without a filter

  double resonance_hz = 0;  // zero for a tone
  double decay_s = 1;
  double slip_deviation = 0;  // in turns
  std::uint64_t noise_key = 0;

  /// After that, less than a millionth of an impact is left.
  HILSENSE_HD double ringing_s() const { return 14 * std::fmax(decay_s, pole > 0 ? 1 / pole : 0); }

  HILSENSE_HD double at(const Context& context, double shift_turns) const {
    const double start_turns = phase_turns + shift_turns;
    const Phase now = phase(context, context.time_ns);
    if (resonance_hz > 0) return amplitude * impacts(context, now, start_turns);
    const Complex tone = Complex::of_turns(now.turns + start_turns) * passed({0, two_pi * now.hz});
    return amplitude * modulation(now.turns) * tone.imaginary;
  }

 private:
  struct Phase {
    double turns;
    double hz;
  };

  HILSENSE_HD Phase phase(const Context& context, std::int64_t time_ns) const {
    if (!shaft.exists()) return {frequency_hz * seconds(time_ns), frequency_hz};
    const VariableSource::Piece piece =
        shaft.source.piece(context.tables, shaft.element(context), time_ns);
    return {shaft.scale * piece.integral(time_ns), shaft.scale * piece.at(time_ns)};
  }

  HILSENSE_HD double modulation(double turns) const {
    if (modulation_depth == 0) return 1;
    return 1 + modulation_depth * sine_of_turns(modulation_ratio * turns + 0.25);
  }

  HILSENSE_HD Complex passed(Complex s) const {
    return pole > 0 ? (s + Complex{pole}).inverse() * pole : Complex{1};
  }

  /// The same for every channel, since they all feel one bearing.
  HILSENSE_HD double slip(double impact) const {
    if (slip_deviation == 0) return 0;
    const Words words = Noise(noise_key, 0).block({}, static_cast<std::int64_t>(impact), 0);
    return std::fmin(std::fmax(slip_deviation * normal_pair(words[0], words[1])[0], -0.5), 0.5);
  }

  /// By Newton's method, since the shaft's speed has changed meanwhile.
  HILSENSE_HD double age_of(const Context& context, double turns, double age_s) const {
    for (int i = 0; i < 2 && shaft.exists() && age_s >= 0 && age_s < ringing_s(); ++i) {
      const std::int64_t back_ns = std::llrint(1e9 * age_s);
      const Phase then = phase(context, context.time_ns - back_ns);
      if (then.hz == 0) break;
      age_s = seconds(back_ns) + (then.turns - turns) / then.hz;
    }
    return age_s;
  }

  HILSENSE_HD double impacts(const Context& context, Phase now, double start_turns) const {
    if (now.hz == 0) return 0;
    const double onward = now.hz > 0 ? 1 : -1;
    const double next = onward * (std::floor(onward * (now.turns + start_turns)) + 1);
    const Complex gain = passed({-1 / decay_s, two_pi * resonance_hz});
    double sum = 0;
    for (int back = 0; back <= most_impacts; ++back) {
      const double impact = next - onward * back;
      const double turns = impact + slip(impact) - start_turns;
      const double age_s = age_of(context, turns, (now.turns - turns) / now.hz);
      if (age_s > ringing_s()) break;
      if (age_s < 0) continue;
      const Complex ring = Complex::of_turns(resonance_hz * age_s) * std::exp(-age_s / decay_s);
      const Complex transient{pole > 0 ? std::exp(-pole * age_s) : 0};
      sum += modulation(turns) * (gain * (ring - transient)).imaginary;
    }
    return sum;
  }
};

}  // namespace hilsense

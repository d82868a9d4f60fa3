// The deterministic parts of an analog signal. None is band-limited: like a converter without an
// anti-aliasing filter, a channel folds whatever lies above half its rate.
#pragma once

#include <cmath>

#include "models/core/rotation.h"
#include "models/core/tables.h"

namespace hilsense {

struct Waveform {
  enum class Kind { constant, sine, square, chirp, step, impacts, recording };

  Kind kind = Kind::constant;
  double amplitude = 0;
  double frequency_hz = 0;  // of the tone, the impacts, the chirp's start or the recording's rows
  double phase_turns = 0;
  double duty = 0.5;            // square
  double end_frequency_hz = 0;  // chirp
  double sweep_s = 1;           // chirp
  std::int64_t step_ns = 0;     // step
  double resonance_hz = 0;      // impacts
  double decay_s = 1;           // impacts
  Table<float> recording;       // [row][track]
  std::int64_t tracks = 1;
  bool loops = false;

  /// `shift_turns` advances the periodic kinds; `instance` picks a recording's track.
  HILSENSE_HD double at(std::int64_t time_ns, double shift_turns, std::uint32_t instance,
                        Tables tables) const {
    const double time_s = seconds(time_ns);
    const double turns = frequency_hz * time_s + phase_turns + shift_turns;
    switch (kind) {
      case Kind::sine:
        return amplitude * sine_of_turns(turns);
      case Kind::square:
        return just_after(turns) < duty ? amplitude : -amplitude;
      case Kind::chirp:
        return amplitude * sine_of_turns(chirp_turns(time_s) + phase_turns + shift_turns);
      case Kind::step:
        return time_ns >= step_ns ? amplitude : 0;
      case Kind::impacts:
        return amplitude * ringing(part_turn(turns) / frequency_hz);
      case Kind::recording:
        return amplitude * played(tables[recording], time_s, instance % tracks);
      case Kind::constant:
        break;
    }
    return amplitude;
  }

 private:
  /// Sample times are cut to whole nanoseconds; looking one ahead keeps a sample that falls
  /// exactly on an edge on the same side of it in every cycle.
  HILSENSE_HD double just_after(double turns) const {
    return part_turn(turns + frequency_hz * seconds(1));
  }

  /// A linear sweep that starts over every `sweep_s`.
  HILSENSE_HD double chirp_turns(double time_s) const {
    const double t = sweep_s * part_turn(time_s / sweep_s);
    return t * (frequency_hz + (end_frequency_hz - frequency_hz) * t / (2 * sweep_s));
  }

  /// The sum of exp(-t / decay) sin(2 pi resonance t) over the latest impact and all before it:
  /// a geometric series, Im(z(age) / (1 - z(period))) with z(t) = exp((2 pi i f - 1 / decay) t).
  HILSENSE_HD double ringing(double age_s) const {
    const double period_s = 1 / frequency_hz;
    const double fade = std::exp(-period_s / decay_s);
    const double real = 1 - fade * std::cos(two_pi * resonance_hz * period_s);
    const double imaginary = -fade * std::sin(two_pi * resonance_hz * period_s);
    const double turns = resonance_hz * age_s;
    return std::exp(-age_s / decay_s) *
           (real * sine_of_turns(turns) - imaginary * sine_of_turns(turns + 0.25)) /
           (real * real + imaginary * imaginary);
  }

  /// Linear between rows. After the last row it starts over, or holds that row.
  HILSENSE_HD double played(Rows<float> values, double time_s, std::int64_t track) const {
    const std::int64_t rows = values.size / tracks;
    const double place = frequency_hz * time_s;
    const auto value = [&](std::int64_t row) -> double {
      return values[(loops ? row % rows : row < rows ? row : rows - 1) * tracks + track];
    };
    const auto row = static_cast<std::int64_t>(place);
    return value(row) + part_turn(place) * (value(row + 1) - value(row));
  }
};

}  // namespace hilsense

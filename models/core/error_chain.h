// The errors that scalar sensors share. Per axis, with dT the temperature above 25 C:
//
//   bias = constant + turn-on + random walk + Gauss-Markov + bias_per_kelvin dT
//   out  = convert((1 + scale_error + scale_per_kelvin dT) low_pass(in) + bias + white)
//
// The filter sees only samples, and joins them by straight lines. A model that knows a part of its
// input between samples filters that part itself, and hands it to `measure`.
// White noise is added after the filter, so its deviation is always density x sqrt(rate).
// Left out: non-linearity, hysteresis, and filters above first order.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "models/core/noise.h"
#include "models/core/processes.h"
#include "models/core/vector.h"

namespace hilsense {

/// Rounds to the nearest step, then saturates.
struct Converter {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  double step = 0;
  double origin = -0.0;  // of the steps; adding this zero changes no bit

  /// Two's complement: the highest code lies one step below `range`.
  static Converter with_bits(int bits, double range) {
    const double step = std::ldexp(range, 1 - bits);
    return {-range, range - step, step};
  }

  HILSENSE_HD double operator()(double value) const {
    if (step > 0) value = origin + step * std::rint((value - origin) / step);
    return value < lowest ? lowest : value > highest ? highest : value;
  }
};

struct AxisErrors {
  double white_deviation = 0;
  double bias = 0;
  double turn_on_deviation = 0;
  double walk_per_sample = 0;
  GaussMarkov markov;
  double scale_error = 0;
  double bias_per_kelvin = 0;
  double scale_per_kelvin = 0;
};

template <int Axes>
struct ErrorChain {
  using Values = std::array<double, Axes>;

  struct AxisState {
    double walk = 0;  // starts at the turn-on bias
    double markov = 0;
    LowPass::State filter;
  };
  using State = std::array<AxisState, Axes>;
  /// One sample's normals for the random walk, and then for the Gauss-Markov bias.
  using Drift = std::array<float, 2 * Axes>;

  std::array<AxisErrors, Axes> axes;
  LowPass bandwidth;
  Converter converter;
  Channel white_channel;
  Channel drift_channel;
  bool has_white = false;
  bool has_drift = false;  // turn-on bias, random walk or Gauss-Markov bias

  /// Takes the state to `sample`, at which the true value is `input`.
  HILSENSE_HD void advance(State& state, const Values& input, std::int64_t sample,
                           const Noise& noise) const {
    step(state, input, drift(sample, noise), sample);
  }

  HILSENSE_HD Drift drift(std::int64_t sample, const Noise& noise) const {
    return has_drift ? noise.normals<2 * Axes>(drift_channel, sample) : Drift{};
  }

  HILSENSE_HD void step(State& state, const Values& input, const Drift& normals,
                        std::int64_t sample) const {
    const bool first = sample == 0;
    HILSENSE_UNROLL
    for (int i = 0; i < Axes; ++i) {
      LowPass::State& filter = state[i].filter;
      filter = first ? LowPass::State{input[i], 0} : bandwidth.next(filter, input[i]);
    }
    if (!has_drift) return;
    HILSENSE_UNROLL
    for (int i = 0; i < Axes; ++i) {
      const AxisErrors& axis = axes[i];
      state[i].walk += (first ? axis.turn_on_deviation : axis.walk_per_sample) * normals[i];
      state[i].markov = first ? axis.markov.start(normals[Axes + i])
                              : axis.markov.next(state[i].markov, normals[Axes + i]);
    }
  }

  HILSENSE_HD Values bias(const State& state, double temperature_k) const {
    Values total{};
    HILSENSE_UNROLL
    for (int i = 0; i < Axes; ++i) {
      total[i] = axes[i].bias + state[i].walk + state[i].markov +
                 axes[i].bias_per_kelvin * (temperature_k - Temperature::reference_k);
    }
    return total;
  }

  /// Of all the random errors together, over the instances that there could be.
  HILSENSE_HD std::array<float, Axes> deviation(std::int64_t sample) const {
    std::array<float, Axes> total{};
    HILSENSE_UNROLL
    for (int i = 0; i < Axes; ++i) {
      const AxisErrors& axis = axes[i];
      const Vec3 steady{axis.white_deviation, axis.turn_on_deviation, axis.markov.deviation};
      const double walked =
          axis.walk_per_sample * axis.walk_per_sample * static_cast<double>(sample);
      total[i] = static_cast<float>(std::sqrt(dot(steady, steady) + walked));
    }
    return total;
  }

  /// `filtered` is added to the filter's output.
  HILSENSE_HD std::array<float, Axes> measure(const State& state, double temperature_k,
                                              std::int64_t sample, const Noise& noise,
                                              const Values& filtered = {}) const {
    const auto white =
        has_white ? noise.normals<Axes>(white_channel, sample) : std::array<float, Axes>{};
    const Values offset = bias(state, temperature_k);
    std::array<float, Axes> reading{};
    HILSENSE_UNROLL
    for (int i = 0; i < Axes; ++i) {
      const AxisErrors& axis = axes[i];
      const double scale =
          1 + axis.scale_error + axis.scale_per_kelvin * (temperature_k - Temperature::reference_k);
      const double sensed = state[i].filter.output() + filtered[i];
      reading[i] = static_cast<float>(
          converter(scale * sensed + offset[i] + axis.white_deviation * white[i]));
    }
    return reading;
  }
};

}  // namespace hilsense

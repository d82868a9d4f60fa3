// 1/f noise as a sum of Gauss-Markov processes of equal variance s^2, their corners a factor r
// apart. Their two-sided spectra add up to s^2 / (2 f ln r): within 0.2 dB from 10^-5 of the
// sample rate to a quarter of it, and 1 dB high at half.
#pragma once

#include <array>
#include <cmath>

#include "models/core/noise.h"
#include "models/core/processes.h"

namespace hilsense {

struct PinkNoise {
  static constexpr int pole_count = 12;
  using State = std::array<double, pole_count>;
  using Drive = std::array<float, pole_count>;

  std::array<GaussMarkov, pole_count> poles;

  static PinkNoise sampled(double density_at_1_hz, double rate_hz) {
    constexpr double ratio = 4;
    const double deviation = density_at_1_hz * std::sqrt(2 * std::log(ratio));
    PinkNoise pink;
    double corner_hz = rate_hz;
    for (GaussMarkov& pole : pink.poles) {
      corner_hz /= ratio;
      pole = GaussMarkov::sampled(deviation, 1 / (two_pi * corner_hz), rate_hz);
    }
    return pink;
  }

  HILSENSE_HD Drive drive(std::int64_t sample, const Noise& noise) const {
    constexpr Channel channel = Channel::named("pink");
    return poles[0].deviation == 0 ? Drive{} : noise.normals<pole_count>(channel, sample);
  }

  /// Takes the state to `sample` and gives the noise there.
  HILSENSE_HD double step(State& state, const Drive& normals, std::int64_t sample) const {
    if (poles[0].deviation == 0) return 0;
    double sum = 0;
    HILSENSE_UNROLL
    for (int i = 0; i < pole_count; ++i) {
      state[i] = sample == 0 ? poles[i].start(normals[i]) : poles[i].next(state[i], normals[i]);
      sum += state[i];
    }
    return sum;
  }
};

}  // namespace hilsense

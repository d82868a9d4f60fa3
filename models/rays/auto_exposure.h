#pragma once

#include <cstdint>

#include "models/core/sample_clock.h"
#include "models/core/vector.h"

namespace hilsense {

/// Average metering. The logarithm of the exposure follows, as a first-order lag, the one that
/// would bring the frame's mean luminance to the target.
struct AutoExposure {
  /// Zeros before the first frame.
  struct State {
    std::int64_t time_ns;
    float exposure;
  };

  float target = 0;
  float time_constant_s = 0;
  float least = 0;
  float most = 0;

  HILSENSE_HD bool exists() const { return target > 0; }

  HILSENSE_HD State adapted(const State& state, float luminance, std::int64_t time_ns) const {
    const float wanted = fmaxf(target / fmaxf(luminance, target / most), least);
    if (state.exposure == 0 || time_ns <= state.time_ns || time_constant_s == 0)
      return {time_ns, wanted};
    const float left =
        expf(-static_cast<float>(seconds(time_ns - state.time_ns)) / time_constant_s);
    return {time_ns, wanted * powf(state.exposure / wanted, left)};
  }
};

}  // namespace hilsense

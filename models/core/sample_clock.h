#pragma once

#include <cstdint>

#include "models/core/constants.h"
#include "models/core/portable.h"

namespace hilsense {

/// An exact rate: `samples` every `per_seconds` seconds, in lowest terms.
struct Rate {
  std::int64_t samples = 1;
  std::int64_t per_seconds = 1;

  HILSENSE_HD double hz() const {
    return static_cast<double>(samples) / static_cast<double>(per_seconds);
  }
};

/// Sample k is taken at phase + floor(k x 10^9 / rate) ns. Each time comes from k alone, so
/// rounding never accumulates.
class SampleClock {
 public:
  SampleClock() = default;
  SampleClock(Rate rate, std::int64_t phase_ns)
      : rate_(rate),
        phase_ns_(phase_ns),
        whole_ns_(static_cast<std::int64_t>(Wide{second} * rate.per_seconds / rate.samples)),
        remainder_(static_cast<std::int64_t>(Wide{second} * rate.per_seconds % rate.samples)) {}

  HILSENSE_HD Rate rate() const { return rate_; }
  HILSENSE_HD std::int64_t phase_ns() const { return phase_ns_; }

  HILSENSE_HD std::int64_t time_ns(std::int64_t sample) const {
    const std::int64_t whole = phase_ns_ + sample * whole_ns_;
    if (remainder_ == 0) return whole;
    const Wide fractions = Wide{sample} * remainder_;
    // Dividing 128 bits is several times slower, and ordinary rates never need it.
    if (fractions <= INT64_MAX) return whole + static_cast<std::int64_t>(fractions) / rate_.samples;
    return whole + static_cast<std::int64_t>(fractions / rate_.samples);
  }

  /// How many samples are taken strictly before `time_ns`.
  std::int64_t samples_before(std::int64_t time_ns) const {
    if (time_ns <= phase_ns_) return 0;
    const Wide divisor = Wide{second} * rate_.per_seconds;
    return static_cast<std::int64_t>((Wide{time_ns - phase_ns_} * rate_.samples + divisor - 1) /
                                     divisor);
  }

 private:
  using Wide = __int128_t;

  Rate rate_;
  std::int64_t phase_ns_ = 0;
  std::int64_t whole_ns_ = second;  // the period is whole_ns_ + remainder_ / rate_.samples
  std::int64_t remainder_ = 0;
};

}  // namespace hilsense

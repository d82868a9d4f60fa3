#pragma once

#include "kernels/clock_fit.h"
#include "kernels/cuda/handles.h"

namespace hilsense::cuda {

/// Follows %globaltimer, which drifts from the host's clock by milliseconds an hour.
class DeviceClock {
 public:
  DeviceClock();

  /// Takes a reading if the last one is old. Waits a fraction of a millisecond at most.
  void track();

  const ClockFit& fit() const { return fit_; }

 private:
  void take_reading(std::int64_t patience_ns);

  PinnedArray<std::int64_t> mailbox_ = make_pinned_array<std::int64_t>(1);
  Stream stream_ = make_stream();  // its own, so that a reading never waits behind a gate
  ClockFit fit_;
  std::int64_t next_reading_ns_ = 0;
};

}  // namespace hilsense::cuda

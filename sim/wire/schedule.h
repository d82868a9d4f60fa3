#pragma once

#include <cstdint>

#include "models/core/sample_clock.h"
#include "sim/wire/header.h"

namespace hilsense {

/// When a topic's frames are taken and due, in simulated time. The publisher and the timing test
/// each work it out for themselves from the same few figures.
struct FrameSchedule {
  SampleClock clock;
  std::int64_t block = 1;
  std::int64_t latency_ns = 0;
  std::int64_t span_ns = 0;  // that a sweep or a rolling shutter takes

  double rate_hz() const { return clock.rate().hz() / static_cast<double>(block); }
  double period_ns() const { return 1e9 / rate_hz(); }

  std::int64_t time_ns(std::int64_t frame) const { return clock.time_ns(frame * block); }

  /// When its last sample, ray or row has been taken, plus the latency.
  std::int64_t due_ns(std::int64_t frame) const {
    return clock.time_ns((frame + 1) * block - 1) + span_ns + latency_ns;
  }

  /// Of a frame that has come, with any delay that it was given.
  std::int64_t due_ns(const FrameHeader& header) const {
    return due_ns(header.sample_index / block) + header.delay_ns;
  }

  /// How many frames have their first sample before `limit_ns`.
  std::int64_t frames_begun_before(std::int64_t limit_ns) const {
    return (clock.samples_before(limit_ns) + block - 1) / block;
  }

  std::int64_t frames_due_before(std::int64_t limit_ns) const {
    return clock.samples_before(limit_ns - span_ns - latency_ns) / block;
  }

  /// The most frames that can fall due within any span of that length.
  std::int64_t most_frames_within(std::int64_t length_ns) const {
    return frames_begun_before(clock.phase_ns() + length_ns);
  }
};

}  // namespace hilsense

#pragma once

#include <atomic>

#include "sim/runtime/frame_queue.h"
#include "sim/runtime/timeline.h"
#include "sim/runtime/windows.h"
#include "sim/transport/outlet.h"

namespace hilsense {

/// What became of one topic's frames. Any thread may read it.
struct Tally {
  std::atomic<std::uint64_t> sent = 0;
  std::atomic<std::uint64_t> late = 0;  // of those sent
  std::atomic<std::uint64_t> dropped = 0;
};

/// Lets each frame go at its deadline, never before, and applies the overrun policy.
class Releaser {
 public:
  Releaser(const SensorGroup& sensors, const Timeline& timeline, FrameQueue& queue, Outlet& outlet);

  /// Deals with one frame if it is due. Gives the time of the next call, or `never` while no frame
  /// is ready. Throws if a sensor with `overrun: abort` is late.
  std::int64_t poll(std::int64_t now_ns);

  bool is_finished() const { return next_ == batch_.frames.size() && queue_.is_exhausted(); }
  const Tally& tally(std::size_t sensor) const { return tallies_[sensor]; }

 private:
  bool release(Frame& frame, std::int64_t due_ns, std::int64_t now_ns);

  const SensorGroup& sensors_;
  const Timeline& timeline_;
  FrameQueue& queue_;
  Outlet& outlet_;
  std::vector<std::int64_t> lateness_limits_ns_;
  std::vector<Tally> tallies_;
  Batch batch_;
  std::size_t next_ = 0;
};

}  // namespace hilsense

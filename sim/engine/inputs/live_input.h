#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "hilsense/v1/control.pb.h"
#include "kernels/live_ring.h"
#include "sim/base/os/notifier.h"
#include "sim/plan/world/platform.h"
#include "sim/wire/schedule.h"

namespace hilsense {

/// The states of one live platform, between the thread that receives them and those that sample
/// them.
class LiveInput {
 public:
  /// A state that has been checked. It lies in the ring's next slot, unless it has its own numbers.
  struct Entry {
    std::int64_t time_ns = 0;
    bool has_accelerations = false;
    std::vector<double> own_numbers{};
  };

  /// How far states were carried for some samples or rays.
  struct Ages {
    std::optional<std::int64_t> last_ns;      // since the latest state before the last of them
    std::optional<std::int64_t> greatest_ns;  // either way; nothing if one precedes the first state
  };

  LiveInput(std::string name, const Platform& platform)
      : name_(std::move(name)),
        platform_(platform),
        ring_(platform.trajectory.live, platform.has_odometer) {}

  const std::string& name() const { return name_; }
  const Platform& platform() const { return platform_; }
  LiveRing& ring() { return ring_; }

  // For the thread that receives states

  /// Throws InputError with what is wrong with the state. It `waits_behind` any that has been
  /// packed and will be added first.
  Entry pack(const v1::State& state, bool waits_behind = false);
  /// Throws InputError if a state of that time would come before the latest one.
  void check_order(std::int64_t time_ns) const;
  void add(const Entry& entry);
  void count_refusal();

  // For any thread

  v1::LiveStatus status() const;
  /// For what was taken from `first_ns` to `last_ns`, and computed from those states.
  Ages ages(LiveStates used, const FrameSchedule& schedule, std::int64_t first_ns,
            std::int64_t last_ns) const;

  NotifierList waiters;

 private:
  std::string name_;
  const Platform& platform_;
  LiveRing ring_;
  mutable std::mutex mutex_;
  std::deque<std::int64_t> times_ns_;  // of more states than a window can still have used
  std::int64_t accepted_ = 0;
  std::uint64_t refused_ = 0;
};

}  // namespace hilsense

#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "kernels/host/host_clock.h"
#include "kernels/live_ring.h"
#include "sim/base/os/notifier.h"
#include "sim/plan/world/platform.h"
#include "sim/wire/schedule.h"

namespace hilsense {

/// The states of one live platform or variable, between the thread that receives them and those
/// that sample them.
class LiveInput {
 public:
  struct Rules {
    std::int64_t max_age_ns;
    OnStale on_stale;
    bool has_plant;
    /// Then its first state is its initial value, and no later one stands in for one that is lost.
    bool is_variable;
  };

  /// How far states were carried for some samples or rays.
  struct Ages {
    std::optional<std::int64_t> last_ns;      // since the latest state before the last of them
    std::optional<std::int64_t> greatest_ns;  // either way; nothing if one has no state
  };

  /// Learns of each change, on the thread that makes it.
  class Mirror {
   public:
    virtual void on_state(std::uint32_t input, std::int64_t time_ns,
                          std::span<const double> numbers, bool is_short) = 0;
    virtual void on_settled(std::uint32_t input, std::int64_t before_ns) = 0;

   protected:
    ~Mirror() = default;
  };

  const std::string& name() const { return name_; }
  const Rules& rules() const { return rules_; }
  LiveRing& ring() { return ring_; }

  // For the thread that receives states

  /// Throws InputError if a state of that time would come before the latest one.
  void check_order(std::int64_t time_ns) const;
  /// A plant's promise that no later state changes a sample before that time.
  void settle(std::int64_t before_ns);
  /// Takes a state as another process's Mirror saw it.
  void adopt(std::int64_t time_ns, std::span<const double> numbers, bool is_short);

  // For any thread

  std::int64_t settled_ns() const { return settled_ns_; }
  /// For what was taken from `first_ns` to `last_ns`, and computed from those states.
  Ages ages(LiveStates used, const FrameSchedule& schedule, std::int64_t first_ns,
            std::int64_t last_ns) const;

  NotifierList waiters;
  Mirror* mirror = nullptr;

 protected:
  LiveInput(std::string name, const LiveRing::Shape& shape, const Rules& rules)
      : name_(std::move(name)),
        rules_(rules),
        ring_(shape),
        settled_ns_(rules.has_plant ? 0 : never) {}

  /// Of the state that lies in the ring's next slot.
  void publish(std::int64_t time_ns, bool is_short);
  /// How many states it has taken, and the time of the last.
  std::pair<std::int64_t, std::optional<std::int64_t>> progress() const;

 private:
  std::string name_;
  Rules rules_;
  LiveRing ring_;
  std::atomic<std::int64_t> settled_ns_;
  mutable std::mutex mutex_;
  std::deque<std::int64_t> times_ns_;  // of more states than a window can still have used
  std::int64_t accepted_ = 0;
  bool has_long_ = false;
};

}  // namespace hilsense

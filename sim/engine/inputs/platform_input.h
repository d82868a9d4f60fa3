#pragma once

#include <vector>

#include "hilsense/v1/control.pb.h"
#include "sim/engine/inputs/live_input.h"
#include "sim/engine/inputs/velocity_check.h"

namespace hilsense {

/// All but what it inherits is for the thread that receives its states.
class PlatformInput : public LiveInput {
 public:
  /// A state that has been checked. It lies in the ring's next slot, unless it has its own numbers.
  struct Entry {
    std::int64_t time_ns = 0;
    bool has_accelerations = false;
    std::vector<double> own_numbers{};
  };

  PlatformInput(std::string name, const Platform& platform)
      : LiveInput(std::move(name), platform.ring_shape(),
                  {platform.trajectory.live.max_age_ns, platform.on_stale, !platform.plant.empty(),
                   false}),
        platform_(platform) {}

  const Platform& platform() const { return platform_; }

  /// Throws InputError with what is wrong with the state. It `waits_behind` any that has been
  /// packed and will be added first.
  Entry pack(const v1::State& sent, bool waits_behind = false);
  void add(const Entry& entry);
  void count_refusal() { ++refused_; }
  v1::LiveStatus status() const;

 private:
  const Platform& platform_;
  std::uint64_t refused_ = 0;
  VelocityCheck check_{name(), rules().max_age_ns};  // of the first member
};

}  // namespace hilsense

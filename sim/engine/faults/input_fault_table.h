#pragma once

#include <map>
#include <optional>

#include "kernels/live_ring.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// Keeps the faults that models work out themselves in a ring, from which executors take them.
class InputFaultTable {
 public:
  /// With the plan's own.
  explicit InputFaultTable(const Plan& plan);

  /// Null if the run can have none.
  LiveRing* ring() { return ring_ ? &*ring_ : nullptr; }
  /// Adds it, or replaces the one with its id. To make room it forgets those that ended first,
  /// which a late frame is least likely to need, and throws InputError if that is not enough.
  void put(const Fault& fault, std::int64_t now_ns);

 private:
  void publish();

  std::map<std::uint64_t, std::vector<InputFault>> rows_;  // by id
  std::optional<LiveRing> ring_;
};

}  // namespace hilsense

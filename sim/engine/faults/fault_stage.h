#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "sim/engine/faults/edit_planner.h"
#include "sim/plan/faults/fault.h"
#include "sim/plan/faults/link.h"
#include "sim/plan/plan.h"
#include "sim/wire/header.h"

namespace hilsense {

/// One that outlives the run, as the plan's do.
inline std::shared_ptr<const Fault> borrowed(const Fault& fault) {
  return {std::shared_ptr<void>(), &fault};
}

/// What becomes of one frame. It is settled before the frame is computed.
struct FaultDecision {
  FrameHeader header;
  std::int64_t due_ns = 0;  // simulated, with any delay
  std::int64_t clock_error_ns = 0;
  bool is_removed = false;
  bool is_duplicated = false;
};

/// Takes one topic's frames through its faults, its clock and its link. Call `decide` for each
/// frame of a job in order, and then `add_edits`.
class FaultStage {
 public:
  explicit FaultStage(const SensorPlan& sensor)
      : sensor_(sensor),
        link_(sensor.link, sensor.schedule, sensor.own_noise()),
        planner_(sensor) {}

  const SensorPlan& sensor() const { return sensor_; }
  /// The table must outlive it.
  void follow(const FaultTable& faults);
  /// For the frames from now on: a new fault, or one that replaces that with its `id`.
  void follow(std::shared_ptr<const Fault> fault);
  FaultDecision decide(std::int64_t frame);
  void add_edits(const Job& job, Executor& executor, std::vector<Edit>& edits) {
    planner_.plan(job, std::exchange(on_values_, {}), executor, edits);
  }

 private:
  void begin_repeat(const std::shared_ptr<const Fault>& fault, std::int64_t from_ns);
  void add_fault(const std::shared_ptr<const Fault>& owned, FaultDecision& decision);

  const SensorPlan& sensor_;
  LinkState link_;
  std::set<std::pair<std::int64_t, std::uint64_t>> starts_;         // each with its id
  std::map<std::uint64_t, std::shared_ptr<const Fault>> upcoming_;  // by id
  FaultsInOrder begun_;
  FaultsInOrder on_values_;      // of the job's frames so far
  std::int64_t decided_ns_ = 0;  // the time of the latest frame
  std::uint64_t named_id_ = 0;   // of the last fault in its header
  std::uint64_t losses_ = 0;
  EditPlanner planner_;
};

}  // namespace hilsense

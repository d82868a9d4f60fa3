#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/executor.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// A fault's id, and when it began: one that repeats acts anew each time.
using FaultKey = std::pair<std::uint64_t, std::int64_t>;
inline FaultKey key_of(const Fault& fault) { return {fault.id, fault.from_ns}; }

/// In the order in which they act.
using FaultsInOrder = std::map<FaultKey, std::shared_ptr<const Fault>>;

/// Turns one topic's faults into the edits that an executor carries out.
class EditPlanner {
 public:
  explicit EditPlanner(const SensorPlan& sensor);

  /// For each job in order, with the faults that reach into it. Frames may be left out.
  void plan(const Job& job, const FaultsInOrder& faults, Executor& executor,
            std::vector<Edit>& edits);

 private:
  struct Draft;

  /// Its last step can end in a job that the fault itself does not reach.
  struct RateFault {
    std::shared_ptr<const Fault> fault;
    std::int64_t until_sample;
  };

  bool is_on_rate(const Fault& fault) const {
    return fault.reading && sensor_.readings[*fault.reading].is_rate();
  }
  Access placed(Access access, std::size_t array) const;
  Access access_of(const Reading& reading) const { return placed(reading.access, reading.array); }
  Edit edit_of(const Fault& fault, const Draft& draft) const;
  Edit counter_edit(Edit::Operation operation, const Draft& draft) const;
  /// One for each array, or for each that is an output.
  std::vector<Edit> over_arrays(Edit edit, Edit::Operation operation, bool spares_truth) const;

  void change_rate(Draft& draft, const FaultsInOrder& faults);
  void change_values(Draft& draft, const Fault& fault, Edit edit, std::int64_t end_sample);
  void stick(Draft& draft, const Fault& fault, Edit edit, std::int64_t end_sample);

  const SensorPlan& sensor_;
  const Reading* rate_ = nullptr;
  std::map<FaultKey, std::shared_ptr<std::byte>> kept_;  // on the executor, by fault
  std::map<FaultKey, RateFault> rate_faults_;
  std::shared_ptr<std::byte> counter_errors_;
  std::shared_ptr<std::byte> counter_steps_;
  std::size_t counter_step_bytes_ = 0;
  std::optional<std::int64_t> last_counted_sample_;
};

}  // namespace hilsense

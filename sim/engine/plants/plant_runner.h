#pragma once

#include <deque>
#include <thread>

#include "hilsense/v1/run.pb.h"
#include "sim/engine/plants/plant_stepper.h"
#include "sim/publish/run_state.h"

namespace hilsense {

/// The thread that steps the plants on a run's clock. To the horizon it is one more endpoint, so a
/// step of the run is complete only when the plants have got there too.
class PlantRunner {
 public:
  PlantRunner(Inputs& inputs, RunState& run);

  void start();
  bool is_done() const { return progress_.done_before_ns == never; }
  void add_counts(google::protobuf::RepeatedPtrField<v1::PlantCounts>& counts) const;

 private:
  struct Counters {
    std::atomic<std::uint64_t> steps = 0;
    std::atomic<std::uint64_t> late = 0;
    std::atomic<std::int64_t> longest_step_ns = 0;
  };

  void run();
  /// The host's time from which the next step may be taken.
  std::int64_t ready_ns(const SimulationClock& clock, std::int64_t now_ns) const;
  void step(const SimulationClock& clock);

  const Plan& plan_;
  RunState& run_;
  PlantStepper stepper_;
  EndpointProgress& progress_;
  std::deque<Counters> counters_;
  Notifier notifier_;
  std::jthread stepping_;
};

}  // namespace hilsense

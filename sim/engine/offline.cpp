#include "sim/engine/offline.h"

#include <thread>

#include "kernels/host/host_clock.h"
#include "sim/base/errors.h"
#include "sim/engine/plants/plant_stepper.h"

namespace hilsense {

std::byte* compute_now(Executor& executor, const Window& window, std::span<const Edit> edits) {
  executor.submit(0, {window.jobs, edits, std::array{Copy{0, window.bytes}}}, {});
  std::byte* frames = nullptr;
  while ((frames = executor.collect(0)) == nullptr) std::this_thread::yield();
  return frames;
}

std::vector<FaultDecision> decide_window(const Window& window, std::vector<FaultStage>& stages,
                                         Executor& executor, std::vector<Edit>& edits) {
  std::vector<FaultDecision> decisions;
  for (const Job& job : window.jobs) {
    for (std::uint32_t i = 0; i < job.frames; ++i)
      decisions.push_back(stages[job.program].decide(job.first_frame + i));
    stages[job.program].add_edits(job, executor, edits);
  }
  return decisions;
}

void simulate(const Plan& plan, const SensorGroup& sensors, const Backend& backend,
              std::int64_t duration_ns, const std::function<void(const RawFrame&)>& visit) {
  Inputs inputs(plan);
  std::vector<LiveInput*> read;
  for (const SensorPlan* sensor : sensors) {
    for (LiveInput* input : inputs.of(*sensor)) {
      if (!input->rules().is_variable && !input->rules().has_plant)
        throw InputError(sensor->name + " depends on a live platform, which only 'run' can move");
      if (std::ranges::count(read, input) == 0) read.push_back(input);
    }
  }
  PlantStepper plants(inputs, duration_ns);
  WindowPlanner planner(sensors, duration_ns, duration_ns);
  const std::unique_ptr<Executor> executor =
      backend.make_executor(inputs.with_rings(planner.workload(plan), read, sensors));
  std::vector<FaultStage> stages;
  for (const SensorPlan* sensor : sensors) stages.emplace_back(*sensor).follow(plan.faults);
  while (planner.next_start_ns() != never) {
    while (plants.next_ns() != never && plants.has_room(planner.next_start_ns())) plants.step();
    const Window window = planner.take(settled_ns(read));
    std::vector<Edit> edits;
    const std::vector<FaultDecision> decisions = decide_window(window, stages, *executor, edits);
    const std::byte* frames = compute_now(*executor, window, edits);
    for (auto decision = decisions.begin(); const Job& job : window.jobs) {
      const SensorPlan& sensor = *sensors[job.program];
      for (std::uint32_t i = 0; i < job.frames; ++i, ++decision) {
        const std::byte* frame = frames + job.frame(i, sensor.program).output_offset;
        if (!decision->is_removed) visit({sensor, job.first_frame + i, frame, *decision});
      }
    }
  }
}

}  // namespace hilsense

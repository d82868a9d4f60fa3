#include "sim/runtime/offline.h"

#include <thread>

#include "kernels/host_clock.h"

namespace hilsense {

const std::byte* compute_now(Executor& executor, const Window& window) {
  executor.submit(0, window.jobs, window.bytes, {});
  const std::byte* frames = nullptr;
  while ((frames = executor.collect(0)) == nullptr) std::this_thread::yield();
  return frames;
}

void simulate(const Plan& plan, const SensorGroup& sensors, const Backend& backend,
              std::int64_t duration_ns, const std::function<void(const RawFrame&)>& visit) {
  WindowPlanner planner(sensors, duration_ns, duration_ns);
  const std::unique_ptr<Executor> executor = backend.make_executor(planner.workload(plan));
  while (planner.next_start_ns() != never) {
    const Window window = planner.take();
    const std::byte* frames = compute_now(*executor, window);
    for (const Job& job : window.jobs) {
      const SensorPlan& sensor = *sensors[job.program];
      for (std::uint32_t i = 0; i < job.frames; ++i) {
        visit({sensor, job.first_frame + i, frames + job.frame(i, sensor.program).output_offset});
      }
    }
  }
}

}  // namespace hilsense

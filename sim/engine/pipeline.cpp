#include "sim/engine/pipeline.h"

#include <algorithm>
#include <utility>

#include "kernels/host/spin.h"
#include "sim/engine/offline.h"

namespace hilsense {
namespace {

constexpr std::int64_t longest_sleep_ns = 50 * millisecond;  // bounds the wait for a halt
constexpr std::int64_t in_use_ns = 20 * millisecond;  // how long readers usually take over a frame

SensorGroup picked(const SensorGroup& sensors, const std::vector<std::uint32_t>& places) {
  SensorGroup group;
  for (const std::uint32_t place : places) group.push_back(sensors[place]);
  return group;
}

}  // namespace

Pipeline::Pipeline(const Plan& plan, RunState& run, Inputs& inputs, Backend backend,
                   Endpoint& endpoint, const SensorGroup& on_endpoint,
                   const std::vector<std::uint32_t>& topics)
    : plan_(plan),
      run_(run),
      backend_(std::move(backend)),
      endpoint_(endpoint.address()),
      planner_(picked(on_endpoint, topics),
               window_span_ns(backend_, run.options.speed,
                              on_endpoint[topics[0]]->is_live ? 0 : plan.look_ahead_ns),
               run.options.duration_ns, run.options.is_paced()),
      look_ahead_(plan.look_ahead_ns),
      queue_bytes_(planner_.queue_bytes()),
      queue_(endpoint.add_queue(queue_bytes_)),
      encoder_(plan, planner_.sensors(), topics, endpoint.fanout(), inputs, run.run_id) {
  run.clock.waiters.notifiers.push_back(&notifier_);
  for (LiveInput* input : encoder_.live_inputs()) {
    // A GPU's gate fetches the states by itself.
    if (!backend_.gpu || input->rules().has_plant) input->waiters.notifiers.push_back(&notifier_);
  }
}

/// None for live sensors, which cannot wait, nor if there are more threads than would fit.
Cores Pipeline::cores() const {
  const bool fits = backend_.gpu || std::cmp_less_equal(backend_.threads, run_.background.size());
  return fits && !planner_.is_live() ? run_.background : Cores{};
}

void Pipeline::prepare() {
  const OnCores out_of_the_way(cores());
  if (can_wait()) give_way();
  executor_ = backend_.make_executor(encoder_.with_states(planner_.workload(plan_)));
  const Window window = planner_.warm_up_window();
  const std::int64_t began_ns = host_now_ns();
  compute_now(*executor_, window);
  look_ahead_.observe(host_now_ns() - began_ns, host_now_ns());
  const double speed = run_.options.is_paced() ? run_.options.speed : 1;
  encoder_.reserve(*executor_,
                   Timeline{0, speed}.simulated_ns(2 * look_ahead_.ns() + in_use_ns) +
                       (run_.options.is_paced() ? planner_.span_ns() : 0),
                   queue_bytes_ + executor_->slots() * window.bytes);
}

void Pipeline::start() {
  const OnCores out_of_the_way(cores());
  producing_ = std::jthread([this] {
    set_up_thread("produce");
    if (can_wait()) give_way();
    run_.halt.on_failure_of([this] { produce(); });
  });
}

void Pipeline::produce() {
  Producer producer(planner_, *executor_, {backend_.pacer, run_.clock, planner_.is_live()},
                    look_ahead_, encoder_, queue_, host_now_ns);
  // With frames computed ahead, waking late costs nothing.
  const bool is_awaited = planner_.is_live() || run_.options.is_lockstep;
  const std::int64_t spin_ns = is_awaited ? run_.spin_ns : 0;
  std::int64_t busy_ns = 0;
  while (!run_.halt.is_requested() && !producer.is_finished()) {
    const std::uint32_t seen = notifier_.count();
    const std::int64_t next_ns = producer.poll();
    const std::int64_t now_ns = host_now_ns();
    if (next_ns <= now_ns) {
      busy_ns = now_ns;
      clock_drift_ppm_ = executor_->clock_drift_ppm().value_or(0);
    } else if (next_ns == never ? now_ns - busy_ns > spin_ns : next_ns - now_ns > spin_ns) {
      notifier_.sleep(seen, std::min(next_ns - spin_ns, now_ns + longest_sleep_ns));
    } else {
      next_ns == never ? spin_once(spin_ns) : relax();
    }
  }
}

v1::Pacing Pipeline::pacing() const {
  v1::Pacing pacing;
  pacing.set_endpoint(endpoint_);
  pacing.set_lead_ns(planner_.is_live() ? 0 : look_ahead_.ns());
  pacing.set_work_ns(look_ahead_.peak_work_ns());
  if (backend_.pacer == Pacer::hybrid) pacing.set_device_clock_drift_ppm(clock_drift_ppm_);
  return pacing;
}

}  // namespace hilsense

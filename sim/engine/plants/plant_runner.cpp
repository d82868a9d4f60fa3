#include "sim/engine/plants/plant_runner.h"

#include <fmt/core.h>

#include "kernels/host/spin.h"
#include "sim/base/text/format.h"

namespace hilsense {

PlantRunner::PlantRunner(Inputs& inputs, RunState& run)
    : plan_(inputs.plan),
      run_(run),
      stepper_(inputs, run.options.duration_ns),
      progress_(run.clock.horizon.add_endpoint()),
      counters_(plan_.plants.size()) {
  run.clock.waiters.notifiers.push_back(&notifier_);
}

void PlantRunner::start() {
  stepping_ = std::jthread([this] {
    set_up_thread("plants");
    const WarningHandler warn(run_.options.warn);
    run_.halt.on_failure_of([this] { run(); });
  });
}

void PlantRunner::run() {
  constexpr std::int64_t longest_nap_ns = 50 * millisecond;  // bounds the wait for a halt
  SharedClock::View view(run_.clock);
  std::int64_t busy_ns = 0;
  while (!run_.halt.is_requested() && !is_done()) {
    const std::uint32_t seen = notifier_.count();
    const SimulationClock& clock = view.latest();
    const std::int64_t now_ns = host_now_ns();
    const std::int64_t next_ns = ready_ns(clock, now_ns);
    const bool is_paced = clock.at(stepper_.next_ns()).is_paced();
    if (next_ns <= now_ns) {
      step(clock);
      busy_ns = host_now_ns();
      if (stepper_.next_ns() >= clock.limit_ns()) run_.progress.notify();
    } else if (is_paced && next_ns != never ? next_ns - now_ns > run_.spin_ns
                                            : now_ns - busy_ns > run_.spin_ns) {
      notifier_.sleep(seen,
                      std::min(next_ns - (is_paced ? run_.spin_ns : 0), now_ns + longest_nap_ns));
    } else {
      next_ns == never ? spin_once(run_.spin_ns) : relax();
    }
  }
}

std::int64_t PlantRunner::ready_ns(const SimulationClock& clock, std::int64_t now_ns) const {
  const std::int64_t time_ns = stepper_.next_ns();
  const Timeline& timeline = clock.at(time_ns);
  if (time_ns >= clock.limit_ns()) return never;
  if (Horizon::binds(timeline) && !stepper_.has_room(run_.clock.horizon.done_before_ns()))
    return now_ns + Horizon::retry_ns + (timeline.is_paced() ? run_.spin_ns : 0);
  return timeline.is_paced() ? timeline.host_ns(time_ns) : 0;
}

void PlantRunner::step(const SimulationClock& clock) {
  const PlantPlan& plant = plan_.plants[stepper_.next()];
  Counters& counters = counters_[stepper_.next()];
  const std::int64_t time_ns = stepper_.next_ns();
  const std::int64_t began_ns = host_now_ns();
  stepper_.step();
  const std::int64_t ended_ns = host_now_ns();
  ++counters.steps;
  if (ended_ns - began_ns > counters.longest_step_ns)
    counters.longest_step_ns = ended_ns - began_ns;

  const Timeline& timeline = clock.at(time_ns);
  const std::int64_t late_ns =
      timeline.is_paced() ? ended_ns - timeline.host_ns(time_ns + plant.step_ns) : 0;
  if (late_ns > 0) ++counters.late;
  if (late_ns > 0 && plant.aborts_on_overrun) {
    throw std::runtime_error(
        fmt::format("the plant {}: its step from {:.12g} s ended {} late, and 'overrun' is abort",
                    plant.name, seconds(time_ns), format_duration(late_ns)));
  }
  progress_.done_before_ns = stepper_.next_ns();
}

void PlantRunner::add_counts(google::protobuf::RepeatedPtrField<v1::PlantCounts>& counts) const {
  for (std::size_t i = 0; const Counters& counters : counters_) {
    v1::PlantCounts& own = *counts.Add();
    own.set_plant(plan_.plants[i++].name);
    own.set_steps(counters.steps);
    own.set_late(counters.late);
    own.set_longest_step_ns(counters.longest_step_ns);
  }
}

}  // namespace hilsense

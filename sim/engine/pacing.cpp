#include "sim/engine/pacing.h"

#include "kernels/host/host_clock.h"

namespace hilsense {
namespace {

constexpr std::int64_t real_window_ns = millisecond;
// A gate takes the GPU from any other process for as long as it waits.
constexpr std::int64_t scripted_ahead_ns = 200 * microsecond;
constexpr std::int64_t live_ahead_ns =
    400 * microsecond;  // to fetch states, and send a sweep ahead
constexpr std::int64_t longest_nanosleep_ns = millisecond;  // the hardware's own limit

static_assert(live_ahead_ns < longest_gate_ns);

}  // namespace

// Each window takes a GPU from any other process twice over, so they are few where that can be.
std::int64_t window_span_ns(const Backend& backend, double speed, std::int64_t look_ahead_ns) {
  constexpr std::int64_t longest_ns = 50 * millisecond;
  if (speed == 0) return never;
  if (backend.pacer == Pacer::device_sleep) return 1;
  return Timeline{0, speed}.simulated_ns(
      std::clamp(backend.gpu ? look_ahead_ns : 0, real_window_ns, longest_ns));
}

Launch Pacing::plan(std::int64_t due_ns, std::int64_t lead_ns, std::int64_t now_ns) {
  const std::int64_t queued_ahead_ns = is_live_ ? live_ahead_ns : scripted_ahead_ns;
  const SimulationClock& clock = clock_.latest();
  const Timeline& timeline = clock.at(due_ns);
  Launch launch{.limit_ns = clock.limit_ns()};
  if (due_ns >= launch.limit_ns) return {never};
  if (Horizon::binds(timeline) && !clock.is_held()) {
    const Horizon::Reach reach = horizon_.reach(lead_ns + queued_ahead_ns);
    if (due_ns >= reach.end_ns) {
      const std::int64_t wanted_ns =
          timeline.is_paced() ? timeline.host_ns(due_ns) - lead_ns - queued_ahead_ns : 0;
      return {std::max(now_ns + Horizon::retry_ns, wanted_ns)};
    }
    launch.limit_ns = due_ns + reach.lead_ns;
  }
  if (!timeline.is_paced()) return launch;

  if (pacer_ == Pacer::device_sleep) {
    const std::int64_t owed_ns = timeline.real_span_ns(due_ns) - slept_ns_;
    return {timeline.zero_ns,
            timeline.zero_ns,
            {Gate::Kind::sleep, std::min(owed_ns, longest_nanosleep_ns)},
            owed_ns > longest_nanosleep_ns};
  }
  launch.timeline = timeline;
  launch.timeline_end_ns = due_ns < clock.changed_ns ? clock.changed_ns : never;
  launch.submit_ns = launch.start_ns = timeline.host_ns(due_ns) - (is_live_ ? 0 : lead_ns);
  if (is_live_) {
    launch.limit_ns =
        std::min(launch.limit_ns, std::max(timeline.simulated_ns(now_ns), due_ns) + 1);
  }
  if (pacer_ == Pacer::hybrid) {
    launch.submit_ns -= queued_ahead_ns;
    launch.gate = {Gate::Kind::until, launch.start_ns};
  }
  return launch;
}

void Pacing::on_submitted(const Launch& launch) {
  if (launch.gate.kind == Gate::Kind::sleep) slept_ns_ += launch.gate.time_ns;
}

// Only device-sleep has frames due the moment that they are finished.
std::int64_t Pacing::poll_interval_ns() const {
  return pacer_ == Pacer::device_sleep ? 0 : 20 * microsecond;
}

}  // namespace hilsense

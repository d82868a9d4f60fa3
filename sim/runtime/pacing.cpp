#include "sim/runtime/pacing.h"

#include "kernels/host_clock.h"

namespace hilsense {
namespace {

constexpr std::int64_t real_window_ns = millisecond;
constexpr std::int64_t queued_ahead_ns = 3 * millisecond;
constexpr std::int64_t longest_nanosleep_ns = millisecond;  // the hardware's own limit

static_assert(queued_ahead_ns < longest_gate_ns);

}  // namespace

std::int64_t window_span_ns(Pacer pacer, double speed) {
  if (speed == 0) return never;
  return pacer == Pacer::device_sleep ? 1 : Timeline{0, speed}.simulated_ns(real_window_ns);
}

Launch Pacing::plan(std::int64_t due_ns, std::int64_t lead_ns) const {
  if (!timeline_.is_paced()) return {};
  if (pacer_ == Pacer::device_sleep) {
    const std::int64_t owed_ns = timeline_.real_span_ns(due_ns) - slept_ns_;
    return {timeline_.zero_ns,
            timeline_.zero_ns,
            {Gate::Kind::sleep, std::min(owed_ns, longest_nanosleep_ns)},
            owed_ns > longest_nanosleep_ns};
  }
  const std::int64_t start_ns = timeline_.host_ns(due_ns) - lead_ns;
  if (pacer_ == Pacer::host) return {start_ns, start_ns};
  return {start_ns - queued_ahead_ns, start_ns, {Gate::Kind::until, start_ns}};
}

void Pacing::on_submitted(const Launch& launch) {
  if (launch.gate.kind == Gate::Kind::sleep) slept_ns_ += launch.gate.time_ns;
}

// Only device-sleep has frames due the moment that they are finished.
std::int64_t Pacing::poll_interval_ns() const {
  return pacer_ == Pacer::device_sleep ? 0 : 20 * microsecond;
}

}  // namespace hilsense

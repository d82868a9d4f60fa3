#include "sim/engine/load_shedder.h"

#include <algorithm>

namespace hilsense {
namespace {

constexpr std::int64_t safety_factor = 2;  // the work's time varies

double rays_or_samples(const Program& program, const Job& job) {
  const std::uint64_t in_frame = program.rays.exists()
                                     ? program.rays.layout.rays()
                                     : std::uint64_t{program.block} * program.count;
  return static_cast<double>(in_frame) * job.frames;
}

/// Of a frame, if the job is only a sector.
double share_of(const Program& program, const Job& job) {
  const CellLayout& layout = program.rays.layout;
  return job.sector.exists() ? 1.0 * job.sector.strips(layout) / layout.tiles_across() : 1;
}

}  // namespace

LoadShedder::LoadShedder(const WindowPlanner& planner) : planner_(planner) {
  for (std::uint32_t i = 0; const SensorPlan* sensor : planner.sensors()) {
    if (sensor->release.overrun == Overrun::drop && sensor->type->may_skip_samples)
      sensors_.push_back(i);
    ++i;
  }
  if (!sensors_.empty()) loads_.resize(planner.sensors().size());
}

// The largest job is charged with the whole window, and an IMU beside a camera with next to
// nothing.
void LoadShedder::observe(std::span<const Job> jobs, std::int64_t work_ns) {
  if (sensors_.empty()) return;
  const auto size_of = [this](const Job& job) {
    return rays_or_samples(planner_.sensors()[job.program]->program, job);
  };
  double largest = 1;
  for (const Job& job : jobs)
    largest =
        std::max(largest, size_of(job) * share_of(planner_.sensors()[job.program]->program, job));
  for (const Job& job : jobs) {
    Load& load = loads_[job.program];
    load.recent_work_ns[load.windows++ % load.recent_work_ns.size()] =
        std::llround(static_cast<double>(work_ns) * size_of(job) / largest);
  }
}

/// The least of the recent ones, so that a stall is not taken for work.
std::int64_t LoadShedder::work_ns(std::uint32_t sensor) const {
  const Load& load = loads_[sensor];
  return load.windows == 0 ? 0 : std::ranges::min(load.recent_work_ns);
}

std::int64_t LoadShedder::expected_work_ns(std::span<const Job> jobs) const {
  std::int64_t longest_ns = 0;
  if (sensors_.empty()) return longest_ns;
  for (const Job& job : jobs) {
    const double share = share_of(planner_.sensors()[job.program]->program, job);
    longest_ns = std::max<std::int64_t>(
        longest_ns, std::llround(share * static_cast<double>(work_ns(job.program))));
  }
  return longest_ns;
}

std::int64_t LoadShedder::look_ahead_ns() const {
  std::int64_t longest_ns = 0;
  for (const std::uint32_t sensor : sensors_) longest_ns = std::max(longest_ns, work_ns(sensor));
  return safety_factor * longest_ns;
}

std::int64_t LoadShedder::hopeless_before_ns(std::uint32_t sensor, const Prospect& prospect) const {
  const SensorPlan& plan = *planner_.sensors()[sensor];
  const std::int64_t ready_ns = prospect.begins_ns + safety_factor * work_ns(sensor);
  const std::int64_t limit_ns = plan.release.lateness_limit_ns(prospect.timeline.speed);
  return prospect.timeline.simulated_ns(ready_ns - limit_ns) - plan.link.latency_ns -
         planner_.head_start_ns(sensor);
}

// The newest frame that may be started is never skipped, so the estimates stay current. A sensor
// that cannot keep up takes no other: its frames are then on time, and not just within their limit.
std::int64_t LoadShedder::skip_before_ns(std::uint32_t sensor, const Prospect& prospect) {
  const std::int64_t period_ns = std::max<std::int64_t>(
      std::llround(std::ceil(planner_.sensors()[sensor]->schedule.period_ns())),
      planner_.span_ns());
  const std::int64_t newest_ns = prospect.timeline.simulated_ns(prospect.latest_ns) - period_ns + 1;
  const std::int64_t hopeless_ns = std::min(hopeless_before_ns(sensor, prospect), newest_ns);
  bool& is_overloaded = loads_[sensor].is_overloaded;
  is_overloaded = (is_overloaded || planner_.start_ns(sensor) < hopeless_ns) &&
                  work_ns(sensor) > prospect.timeline.real_span_ns(period_ns);
  return is_overloaded ? newest_ns : hopeless_ns;
}

}  // namespace hilsense

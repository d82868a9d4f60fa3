#include "sim/engine/windows.h"

#include <algorithm>

#include "kernels/host/host_clock.h"
#include "sim/transport/shared/arena.h"
#include "sim/wire/timeline.h"

namespace hilsense {
namespace {

constexpr double window_budget_bytes = 4e6;
constexpr double window_budget_frames = 4096;
constexpr std::size_t pass_budget_bytes = 128'000'000;

std::int64_t fitting_span_ns(const SensorGroup& sensors, std::int64_t wanted_ns) {
  double budgets_per_ns = 0;
  for (const SensorPlan* sensor : sensors) {
    const double share = std::max(
        1 / window_budget_frames,
        static_cast<double>(sensor->program.frame_bytes + sensor->program.rays.scratch_bytes()) /
            window_budget_bytes);
    budgets_per_ns += share / sensor->schedule.period_ns();
  }
  const double span_ns = std::min({static_cast<double>(wanted_ns), 1 / budgets_per_ns, 1e15});
  return std::max<std::int64_t>(std::llround(span_ns), 1);
}

}  // namespace

SensorGroup all_sensors(const Plan& plan) {
  SensorGroup sensors;
  for (const SensorPlan& sensor : plan.sensors) sensors.push_back(&sensor);
  return sensors;
}

SensorGroup sensors_on(const Plan& plan, const EndpointPlan& endpoint) {
  SensorGroup sensors;
  for (const std::size_t index : endpoint.sensors) sensors.push_back(&plan.sensors[index]);
  return sensors;
}

WindowPlanner::WindowPlanner(SensorGroup sensors, std::int64_t wanted_span_ns,
                             std::optional<std::int64_t> duration_ns)
    : sensors_(std::move(sensors)),
      span_ns_(fitting_span_ns(sensors_, wanted_span_ns)),
      cursors_(sensors_.size()),
      next_start_ns_(never) {
  for (std::size_t i = 0; i < sensors_.size(); ++i) {
    cursors_[i].end_frame = sensors_[i]->schedule.frames_begun_before(
        std::min(duration_ns.value_or(never), end_of_time_ns));
    move_to(i, 0);
    next_start_ns_ = std::min(next_start_ns_, cursors_[i].start_ns);
  }
}

Workload WindowPlanner::workload(const Plan& plan) const {
  const Window largest = warm_up_window();
  Workload workload{{}, plan.tables.bytes(), largest.bytes};
  std::size_t all_scratch_bytes = 0;
  for (const Job& job : largest.jobs) {
    const Program& program = workload.programs.emplace_back(sensors_[job.program]->program);
    workload.window_frames += program.rays.exists() ? job.frames : 1;
    if (program.traces) workload.geometry = &plan.geometry;
    const std::size_t scratch_bytes = job.frames * program.rays.scratch_bytes();
    all_scratch_bytes += scratch_bytes;
    workload.scratch_bytes = std::max(
        {workload.scratch_bytes, scratch_bytes, std::min(all_scratch_bytes, pass_budget_bytes)});
  }
  workload.changes_tables = is_live();
  return workload;
}

std::size_t WindowPlanner::queue_bytes() const {
  return shared::Arena::backlog_bytes(warm_up_window().bytes);
}

Window WindowPlanner::take(std::int64_t limit_ns) {
  const std::int64_t end_ns = std::min(next_start_ns_ + span_ns_, limit_ns);
  Window window{next_start_ns_, end_ns, {}};
  next_start_ns_ = never;
  for (std::size_t i = 0; i < sensors_.size(); ++i) {
    const Cursor& cursor = cursors_[i];
    if (cursor.start_ns < end_ns) {
      const std::int64_t end_frame = frames_before(i, end_ns);
      add_job(window, i, cursor.frame, end_frame - cursor.frame);
      move_to(i, end_frame);
    }
    next_start_ns_ = std::min(next_start_ns_, cursor.start_ns);
  }
  return window;
}

std::int64_t WindowPlanner::skip(std::size_t sensor, std::int64_t end_ns) {
  const Cursor before = cursors_[sensor];
  if (before.start_ns >= end_ns) return 0;
  move_to(sensor, frames_before(sensor, end_ns));
  if (before.start_ns == next_start_ns_)
    next_start_ns_ = std::ranges::min_element(cursors_, {}, &Cursor::start_ns)->start_ns;
  return cursors_[sensor].frame - before.frame;
}

std::int64_t WindowPlanner::frames_before(std::size_t sensor, std::int64_t end_ns) const {
  return std::min(sensors_[sensor]->schedule.frames_due_before(end_ns + head_start_ns(sensor)),
                  cursors_[sensor].end_frame);
}

Window WindowPlanner::warm_up_window() const {
  Window window;
  for (std::size_t i = 0; i < sensors_.size(); ++i)
    add_job(window, i, 0, sensors_[i]->schedule.most_frames_within(span_ns_));
  return window;
}

void WindowPlanner::move_to(std::size_t sensor, std::int64_t frame) {
  Cursor& cursor = cursors_[sensor];
  cursor.frame = frame;
  cursor.start_ns = frame < cursor.end_frame
                        ? sensors_[sensor]->schedule.due_ns(frame) - head_start_ns(sensor)
                        : never;
}

void WindowPlanner::add_job(Window& window, std::size_t sensor, std::int64_t first_frame,
                            std::int64_t frames) const {
  const Job job{static_cast<std::uint32_t>(sensor), static_cast<std::uint32_t>(frames), first_frame,
                window.bytes};
  window.jobs.push_back(job);
  window.bytes += job.frames * sensors_[sensor]->program.frame_bytes;
}

}  // namespace hilsense

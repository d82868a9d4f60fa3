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
    const Program& program = sensor->program;
    const double share = std::max(
        {1 / window_budget_frames, static_cast<double>(program.frame_bytes) / window_budget_bytes,
         static_cast<double>(program.rays.scratch_bytes()) / pass_budget_bytes});
    budgets_per_ns += share / sensor->schedule.period_ns();
  }
  const double span_ns = std::min({static_cast<double>(wanted_ns), 1 / budgets_per_ns, 1e15});
  return std::max<std::int64_t>(std::llround(span_ns), 1);
}

std::uint32_t sectors_of(const CellLayout& layout) {
  constexpr std::int64_t most = 16;
  constexpr std::int64_t shortest_ns = 2 * millisecond;
  if (layout.column_s == 0) return 1;
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(
      layout.span_ns / shortest_ns, 1, std::min<std::int64_t>(most, layout.tiles_across())));
}

}  // namespace

int urgency_of(const SensorPlan& sensor) {
  constexpr std::uint64_t few_rays = 100'000;
  const CellLayout& layout = sensor.program.rays.layout;
  if (!sensor.is_live) return 0;
  return !sensor.program.rays.exists()                    ? most_urgent
         : layout.rays() / sectors_of(layout) <= few_rays ? 3
                                                          : 1;
}

std::int64_t time_of_strips_ns(const CellLayout& layout, std::uint32_t strips) {
  if (strips == layout.tiles_across()) return layout.span_ns;
  return std::min<std::int64_t>(std::llround(1e9 * strips * layout.tile_columns * layout.column_s),
                                layout.span_ns);
}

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
                             std::optional<std::int64_t> duration_ns, bool follows_sweeps)
    : sensors_(std::move(sensors)),
      span_ns_(fitting_span_ns(sensors_, wanted_span_ns)),
      cursors_(sensors_.size()),
      next_start_ns_(never) {
  for (std::size_t i = 0; i < sensors_.size(); ++i) {
    cursors_[i].end_frame = sensors_[i]->schedule.frames_begun_before(
        std::min(duration_ns.value_or(never), end_of_time_ns));
    if (follows_sweeps && is_live())
      cursors_[i].sectors = sectors_of(sensors_[i]->program.rays.layout);
    move_to(i, 0);
    next_start_ns_ = std::min(next_start_ns_, cursors_[i].next_ns);
  }
}

Workload WindowPlanner::workload(const Plan& plan) const {
  const Window largest = warm_up_window();
  Workload workload{{}, plan.tables.bytes(), largest.bytes};
  std::size_t all_scratch_bytes = 0;
  for (const Job& job : largest.jobs) {
    Program& program = workload.programs.emplace_back(sensors_[job.program]->program);
    if (cursors_[job.program].sectors > 1) program.state_bytes = program.rays.record_bytes();
    workload.window_frames += program.rays.exists() ? job.frames : 1;
    workload.urgency = urgency_of(*sensors_[job.program]);
    if (program.traces) workload.geometry = &plan.geometry;
    const std::size_t scratch_bytes = job.frames * program.rays.scratch_bytes();
    all_scratch_bytes += scratch_bytes;
    workload.scratch_bytes = std::max(
        {workload.scratch_bytes, scratch_bytes, std::min(all_scratch_bytes, pass_budget_bytes)});
  }
  workload.live_inputs = plan.live_inputs;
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
    if (cursor.sectors > 1) {
      take_sectors(window, i);
    } else if (cursor.start_ns < end_ns) {
      const std::int64_t end_frame = frames_before(i, end_ns);
      add_job(window, i, cursor.frame, end_frame - cursor.frame);
      move_to(i, end_frame);
    }
    next_start_ns_ = std::min(next_start_ns_, cursor.next_ns);
  }
  return window;
}

std::int64_t WindowPlanner::skip(std::size_t sensor, std::int64_t end_ns) {
  const Cursor before = cursors_[sensor];
  if (before.start_ns >= end_ns) return 0;
  move_to(sensor, frames_before(sensor, end_ns));
  if (before.next_ns == next_start_ns_)
    next_start_ns_ = std::ranges::min_element(cursors_, {}, &Cursor::next_ns)->next_ns;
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
  cursor.sector = 0;
  cursor.next_ns = sector_start_ns(sensor);
}

std::uint32_t WindowPlanner::strips_in(std::size_t sensor, std::uint32_t sectors) const {
  return sectors * sensors_[sensor]->program.rays.layout.tiles_across() / cursors_[sensor].sectors;
}

std::int64_t WindowPlanner::sector_start_ns(std::size_t sensor) const {
  const Cursor& cursor = cursors_[sensor];
  if (cursor.start_ns == never || cursor.sector + 1 == cursor.sectors) return cursor.start_ns;
  return sensors_[sensor]->schedule.time_ns(cursor.frame) +
         time_of_strips_ns(sensors_[sensor]->program.rays.layout,
                           strips_in(sensor, cursor.sector + 1));
}

/// Of one frame only, since all of a sensor's sectors gather in one place.
void WindowPlanner::take_sectors(Window& window, std::size_t sensor) {
  Cursor& cursor = cursors_[sensor];
  if (cursor.next_ns >= window.end_ns) return;
  const std::uint32_t first = cursor.sector;
  while (++cursor.sector < cursor.sectors &&
         (cursor.next_ns = sector_start_ns(sensor)) < window.end_ns) {
  }
  add_job(window, sensor, cursor.frame, 1);
  window.jobs.back().sector = {strips_in(sensor, first), strips_in(sensor, cursor.sector)};
  if (cursor.sector == cursor.sectors) move_to(sensor, cursor.frame + 1);
}

void WindowPlanner::add_job(Window& window, std::size_t sensor, std::int64_t first_frame,
                            std::int64_t frames) const {
  const Job job{static_cast<std::uint32_t>(sensor), static_cast<std::uint32_t>(frames), first_frame,
                window.bytes};
  window.jobs.push_back(job);
  window.bytes += job.frames * sensors_[sensor]->program.frame_bytes;
}

}  // namespace hilsense

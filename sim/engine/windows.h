#pragma once

#include <optional>
#include <vector>

#include "kernels/executor.h"
#include "kernels/host/host_clock.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// Sensors that share an executor. Within it, each is known by its place in this list.
using SensorGroup = std::vector<const SensorPlan*>;

SensorGroup all_sensors(const Plan& plan);
SensorGroup sensors_on(const Plan& plan, const EndpointPlan& endpoint);

/// Zero for a scripted sensor. A live one is the more urgent the less work its frame takes.
int urgency_of(const SensorPlan& sensor);

/// From a frame's time until the rays of its first strips have all left.
std::int64_t time_of_strips_ns(const CellLayout& layout, std::uint32_t strips);

/// The frames that are computed together.
struct Window {
  std::int64_t start_ns = 0;  // when work on the first of them is wanted, in simulated time
  std::int64_t end_ns = 0;
  std::vector<Job> jobs;
  std::size_t bytes = 0;
};

/// Cuts a run into windows, in the order in which frames fall due; or for live sensors, in which
/// their last samples are taken. Idle time makes no windows.
class WindowPlanner {
 public:
  /// Windows span `wanted_span_ns`, or less where they would grow too large. If it
  /// `follows_sweeps`, it has each one traced in sectors, as their last rays leave.
  WindowPlanner(SensorGroup sensors, std::int64_t wanted_span_ns,
                std::optional<std::int64_t> duration_ns, bool follows_sweeps = false);

  const SensorGroup& sensors() const { return sensors_; }
  bool is_live() const { return !sensors_.empty() && sensors_[0]->is_live; }
  Workload workload(const Plan& plan) const;
  /// How much may wait for its deadlines.
  std::size_t queue_bytes() const;

  /// `never` once the run has no more frames.
  std::int64_t next_start_ns() const { return next_start_ns_; }
  /// It ends at `limit_ns` at the latest.
  Window take(std::int64_t limit_ns = never);

  std::int64_t span_ns() const { return span_ns_; }
  /// That of a sensor's next frame.
  std::int64_t start_ns(std::size_t sensor) const { return cursors_[sensor].start_ns; }
  bool is_next(std::size_t sensor) const { return cursors_[sensor].next_ns == next_start_ns_; }
  /// From a frame's start to its deadline.
  std::int64_t head_start_ns(std::size_t sensor) const {
    return is_live() ? sensors_[sensor]->schedule.latency_ns : 0;
  }
  /// Leaves out a sensor's frames that start before `end_ns`, and gives their number.
  std::int64_t skip(std::size_t sensor, std::int64_t end_ns);

  /// The largest window there can be, from the start of every sensor. Computing it changes nothing.
  Window warm_up_window() const;

 private:
  struct Cursor {
    std::int64_t frame = 0;
    std::int64_t start_ns = 0;
    std::int64_t end_frame = 0;
    std::uint32_t sectors = 1;
    std::uint32_t sector = 0;  // the frame's next
    std::int64_t next_ns = 0;  // that one's start
  };

  std::int64_t frames_before(std::size_t sensor, std::int64_t end_ns) const;
  std::uint32_t strips_in(std::size_t sensor, std::uint32_t sectors) const;
  std::int64_t sector_start_ns(std::size_t sensor) const;
  void take_sectors(Window& window, std::size_t sensor);
  void move_to(std::size_t sensor, std::int64_t frame);
  void add_job(Window& window, std::size_t sensor, std::int64_t first_frame,
               std::int64_t frames) const;

  SensorGroup sensors_;
  std::int64_t span_ns_;
  std::vector<Cursor> cursors_;
  std::int64_t next_start_ns_;
};

}  // namespace hilsense

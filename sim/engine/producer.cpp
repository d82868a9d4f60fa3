#include "sim/engine/producer.h"

#include <algorithm>
#include <utility>

#include "kernels/host/host_clock.h"

namespace hilsense {
namespace {

constexpr std::int64_t at_once = 0;
constexpr std::int64_t queueing_ns = 50 * microsecond;
constexpr std::int64_t full_queue_wait_ns = 200 * microsecond;

}  // namespace

Producer::Producer(WindowPlanner& planner, Executor& executor, Pacing pacing, LookAhead& look_ahead,
                   WindowEncoder& encoder, FrameQueue& queue, Clock now_ns)
    : planner_(planner),
      executor_(executor),
      pacing_(pacing),
      look_ahead_(look_ahead),
      encoder_(encoder),
      queue_(queue),
      now_ns_(std::move(now_ns)) {}

std::int64_t Producer::poll() {
  if (horizon_ns_ < 0) hand_over({});
  const std::int64_t submit_at_ns = submit_next();
  return std::min(submit_at_ns, collect_oldest());
}

std::int64_t Producer::submit_next() {
  if (planner_.next_start_ns() == never || in_flight_.size() == executor_.slots()) return never;
  const std::int64_t now_ns = now_ns_();
  const std::int64_t window_ns = planner_.next_start_ns();
  const std::int64_t busy_ns = backlog_ns();
  const std::int64_t lead_ns =
      planner_.is_live() ? 0 : std::max(look_ahead_.ns(), busy_ns + shedder_.look_ahead_ns());
  Launch launch = pacing_.plan(window_ns, lead_ns, now_ns);
  launch.limit_ns = std::min(launch.limit_ns, encoder_.limit_ns());
  executor_.catch_up();
  if (now_ns < launch.submit_ns) return launch.submit_ns;
  if (window_ns >= launch.limit_ns) return never;  // a plant has yet to get there
  // Queueing takes this thread a while, which a live window that is about to finish must not wait
  // for.
  if (planner_.is_live() && !in_flight_.empty() && in_flight_[0].start_ns < now_ns + queueing_ns &&
      now_ns < launch.start_ns - 2 * queueing_ns)
    return launch.start_ns - 2 * queueing_ns;
  if (!queue_.has_room()) return now_ns + full_queue_wait_ns;
  if (launch.timeline.is_paced()) {
    const LoadShedder::Prospect prospect{launch.timeline, now_ns + busy_ns, now_ns + lead_ns};
    if (!std::exchange(has_shed_, true) && shed(launch, prospect)) return at_once;
    // Queued behind other work it would be late, and a newer frame may do better afterward.
    if (!in_flight_.empty() && is_hopeless(prospect)) return never;
  }
  has_shed_ = false;

  const Window window = launch.is_only_a_sleep ? Window{} : planner_.take(launch.limit_ns);
  in_flight_.push_back({encoder_.draft(window, executor_), window_ns, next_slot_,
                        std::max(now_ns, launch.start_ns), window.jobs});
  const WindowEncoder::Draft& draft = in_flight_.back().draft;
  executor_.submit(next_slot_, {window.jobs, draft.edits, draft.copies}, launch.gate);
  pacing_.on_submitted(launch);
  next_slot_ = (next_slot_ + 1) % executor_.slots();
  return at_once;
}

std::int64_t Producer::backlog_ns() const {
  std::int64_t work_ns = 0;
  for (const InFlight& window : in_flight_) work_ns += shedder_.expected_work_ns(window.jobs);
  return work_ns;
}

/// Says whether it skipped any frame.
bool Producer::shed(const Launch& launch, const LoadShedder::Prospect& prospect) {
  Batch skipped;
  for (const std::uint32_t sensor : shedder_.sensors()) {
    const std::int64_t first_ns = planner_.start_ns(sensor);
    const std::int64_t end_ns = std::min(shedder_.skip_before_ns(sensor, prospect),
                                         launch.timeline_end_ns - planner_.head_start_ns(sensor));
    if (const std::int64_t frames = planner_.skip(sensor, end_ns); frames > 0)
      skipped.frames.push_back(encoder_.skipped(sensor, first_ns, frames));
  }
  if (skipped.frames.empty()) return false;
  std::ranges::sort(skipped.frames, {}, &Frame::due_ns);
  hand_over(std::move(skipped));
  return true;
}

bool Producer::is_hopeless(const LoadShedder::Prospect& prospect) const {
  return std::ranges::any_of(shedder_.sensors(), [&](std::uint32_t sensor) {
    return planner_.is_next(sensor) &&
           planner_.start_ns(sensor) < shedder_.hopeless_before_ns(sensor, prospect);
  });
}

std::int64_t Producer::collect_oldest() {
  if (in_flight_.empty()) return never;
  InFlight& oldest = in_flight_.front();
  std::byte* frames = executor_.collect(oldest.slot);
  if (frames == nullptr) return std::max(now_ns_(), oldest.start_ns) + pacing_.poll_interval_ns();

  const std::int64_t start_ns = oldest.start_ns;
  WindowEncoder::Batches batches =
      encoder_.finish(std::move(oldest.draft), frames, executor_.states_used(oldest.slot));
  const std::vector<Job> jobs = std::move(oldest.jobs);
  in_flight_.pop_front();
  hand_over(std::move(batches.prompt), std::move(batches.delayed));
  const std::int64_t now_ns = now_ns_();
  look_ahead_.observe(now_ns - start_ns, now_ns);
  shedder_.observe(jobs, now_ns - std::max(start_ns, std::exchange(collected_ns_, now_ns)));
  has_shed_ = false;
  return at_once;
}

void Producer::hand_over(Batch batch, Batch delayed) {
  horizon_ns_ = in_flight_.empty() ? planner_.next_start_ns() : in_flight_.front().window_ns;
  queue_.push(std::move(batch), horizon_ns_, std::move(delayed));
}

}  // namespace hilsense

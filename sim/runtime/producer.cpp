#include "sim/runtime/producer.h"

#include "kernels/host_clock.h"

namespace hilsense {
namespace {

constexpr std::int64_t at_once = 0;
constexpr std::int64_t full_queue_wait_ns = 200 * microsecond;

}  // namespace

Producer::Producer(WindowPlanner& planner, Executor& executor, Pacing pacing, Lead& lead,
                   WindowEncoder encoder, FrameQueue& queue, Clock now_ns)
    : planner_(planner),
      executor_(executor),
      pacing_(pacing),
      lead_(lead),
      encoder_(encoder),
      queue_(queue),
      now_ns_(std::move(now_ns)) {}

std::int64_t Producer::poll() {
  const std::int64_t submit_at_ns = submit_next();
  const std::int64_t next_ns = std::min(submit_at_ns, collect_oldest());
  if (next_ns == never) queue_.close();
  return next_ns;
}

std::int64_t Producer::submit_next() {
  if (planner_.next_start_ns() == never || in_flight_.size() == executor_.slots()) return never;
  const Launch launch = pacing_.plan(planner_.next_start_ns(), lead_.ns());
  const std::int64_t now_ns = now_ns_();
  if (now_ns < launch.submit_ns) return launch.submit_ns;
  if (!queue_.has_room()) return now_ns + full_queue_wait_ns;

  in_flight_.push_back({launch.is_only_a_sleep ? Window{} : planner_.take(), next_slot_,
                        std::max(now_ns, launch.start_ns)});
  const Window& window = in_flight_.back().window;
  executor_.submit(next_slot_, window.jobs, window.bytes, launch.gate);
  pacing_.on_submitted(launch);
  next_slot_ = (next_slot_ + 1) % executor_.slots();
  return at_once;
}

std::int64_t Producer::collect_oldest() {
  if (in_flight_.empty()) return never;
  const InFlight& oldest = in_flight_.front();
  const std::byte* frames = executor_.collect(oldest.slot);
  if (frames == nullptr) return std::max(now_ns_(), oldest.start_ns) + pacing_.poll_interval_ns();
  if (!oldest.window.jobs.empty()) queue_.push(encoder_.encode(oldest.window, frames));
  const std::int64_t now_ns = now_ns_();
  lead_.observe(now_ns - oldest.start_ns, now_ns);
  in_flight_.pop_front();
  return at_once;
}

}  // namespace hilsense

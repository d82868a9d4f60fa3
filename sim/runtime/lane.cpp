#include "sim/runtime/lane.h"

#include <pthread.h>
#include <sys/prctl.h>

#include "kernels/cpu/thread_pool.h"
#include "kernels/host_clock.h"
#include "sim/runtime/offline.h"

namespace hilsense {
namespace {

constexpr std::int64_t longest_sleep_ns = 5 * millisecond;  // bounds the wait for a halt
constexpr std::int64_t serve_interval_ns = millisecond;
constexpr std::int64_t slack_to_serve_ns = 50 * microsecond;

Publisher::Settings publisher_settings(const EndpointPlan& endpoint, const RunState& run) {
  Publisher::Settings settings{
      endpoint.address, {}, endpoint.queue_messages, !run.options.is_paced()};
  for (const SensorPlan* sensor : sensors_on(run.plan, endpoint))
    settings.topics.insert(sensor->topic);
  return settings;
}

/// How long before a deadline to stop sleeping. Without cores to spare, a long spin starves the
/// very threads that carry the frame.
std::int64_t spin_margin_ns(std::size_t lanes) {
  constexpr std::size_t cores_for_a_lane = 4;
  const bool has_spare_cores = static_cast<std::size_t>(usable_cores()) >= cores_for_a_lane * lanes;
  return has_spare_cores ? 500 * microsecond : 20 * microsecond;
}

void set_up_thread(const char* name) {
  pthread_setname_np(pthread_self(), name);
  prctl(PR_SET_TIMERSLACK, 1);  // the default lets every sleep run 50 us over
}

}  // namespace

Lane::Lane(const EndpointPlan& endpoint, RunState& run)
    : run_(run),
      planner_(sensors_on(run.plan, endpoint), window_span_ns(run.backend.pacer, run.options.speed),
               run.options.duration_ns),
      publisher_(publisher_settings(endpoint, run), run.gate),
      releaser_(planner_.sensors(), run.timeline, queue_, publisher_),
      lead_(run.plan.look_ahead_ns) {}

Lane::~Lane() {
  run_.halt.request();
  close();
}

void Lane::prepare() {
  if (sensors().empty()) return;
  executor_ = run_.backend.make_executor(planner_.workload(run_.plan));
  const std::int64_t ahead_ns = Timeline{0, run_.options.speed}.simulated_ns(2 * lead_.ns());
  for (const SensorPlan* sensor : sensors()) {
    const std::size_t bytes = sensor->encoder.message_bytes();
    const auto ahead = static_cast<std::size_t>(sensor->schedule.most_frames_within(ahead_ns));
    pool_.reserve(bytes, 2 + std::min(ahead, FrameQueue::most_bytes / sensors().size() / bytes));
  }
  const Window window = planner_.rehearsal();
  const std::int64_t began_ns = host_now_ns();
  WindowEncoder{sensors(), run_.run_id, pool_}.encode(window, compute_now(*executor_, window));
  lead_.observe(host_now_ns() - began_ns, host_now_ns());
}

void Lane::open() {
  releasing_ = std::jthread([this] {
    set_up_thread("release");
    run_.halt.on_failure_of([this] { release(); });
    is_done_ = true;
    run_.halt.on_failure_of([this] {
      for (; !is_closing_; sleep_for(longest_sleep_ns)) publisher_.serve();
      publisher_.linger(run_.interrupted);
    });
  });
}

void Lane::start() {
  if (!executor_) return queue_.close();
  producing_ = std::jthread([this] {
    set_up_thread("produce");
    run_.halt.on_failure_of([this] { produce(); });
  });
}

void Lane::produce() {
  Producer producer(planner_, *executor_, {run_.backend.pacer, run_.timeline}, lead_,
                    {sensors(), run_.run_id, pool_}, queue_, host_now_ns);
  while (!run_.halt.is_requested()) {
    const std::int64_t next_ns = producer.poll();
    if (next_ns == never) return;
    clock_drift_ppm_ = executor_->clock_drift_ppm().value_or(0);
    const std::int64_t now_ns = host_now_ns();
    if (next_ns > now_ns) sleep_until(std::min(next_ns, now_ns + 10 * longest_sleep_ns));
  }
}

void Lane::release() {
  const std::int64_t margin_ns = spin_margin_ns(run_.plan.endpoints.size());
  // Its frames are due as they come, and a sleeping thread would add to that baseline's lateness.
  const bool never_sleeps = run_.backend.pacer == Pacer::device_sleep;
  std::int64_t served_ns = 0;
  while (!run_.halt.is_requested()) {
    const std::int64_t now_ns = host_now_ns();
    const std::int64_t next_ns = releaser_.poll(now_ns);
    const bool has_slack = next_ns - now_ns > slack_to_serve_ns;
    if (now_ns - served_ns > (has_slack ? serve_interval_ns : longest_sleep_ns)) {
      publisher_.serve();
      served_ns = host_now_ns();
    } else if (next_ns == never) {
      if (releaser_.is_finished()) return;
      if (!never_sleeps) queue_.wait_for_batch(longest_sleep_ns);
    } else if (next_ns - now_ns > margin_ns) {
      sleep_until(std::min(next_ns - margin_ns, now_ns + longest_sleep_ns));
    }
  }
}

v1::Pacing Lane::pacing() const {
  v1::Pacing pacing;
  pacing.set_endpoint(publisher_.endpoint());
  pacing.set_lead_ns(lead_.ns());
  pacing.set_work_ns(lead_.peak_work_ns());
  if (run_.backend.pacer == Pacer::hybrid) pacing.set_device_clock_drift_ppm(clock_drift_ppm_);
  return pacing;
}

}  // namespace hilsense

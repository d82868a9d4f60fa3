#include "sim/runtime/lane.h"

#include <algorithm>
#include <utility>

#include "sim/wire/endpoint.h"
#include "sim/wire/waking.h"

namespace hilsense {
namespace {

constexpr std::int64_t longest_sleep_ns = 5 * millisecond;  // bounds the wait for a halt
constexpr std::int64_t serve_interval_ns = millisecond;
constexpr std::int64_t slack_to_serve_ns = 50 * microsecond;

/// Small frames are the ones whose microseconds count, so the first such lanes have first call on
/// the cores.
std::int64_t lane_spin_ns(RunState& run, bool is_light) {
  return is_light ? spin_for(run.tuning.spin_ns, ++run.light_lanes) : run.spin_ns;
}

std::optional<int> io_core_of(const RunState& run, std::size_t index) {
  const std::vector<int>& cores = run.tuning.cores;
  return 2 * index + 1 < cores.size() ? std::optional(cores[2 * index + 1]) : std::nullopt;
}

Publisher make_publisher(RunState& run, std::size_t index, Publisher::Settings settings,
                         const std::vector<ReleaseRule>& rules) {
  for (const ReleaseRule& rule : rules) settings.topics.insert(rule.topic);
  settings.lossless = !run.options.is_paced();
  const TunedThread for_io(run.tuning, 2 * index + 1, run.options.warn);
  return {std::move(settings), run.gate};
}

}  // namespace

Lane::Lane(RunState& run, std::size_t index, Publisher::Settings settings,
           std::vector<ReleaseRule> rules)
    : run_(run),
      index_(index),
      spin_ns_(rules.empty() ? 0 : lane_spin_ns(run, Publisher::is_light(settings))),
      io_core_(is_inproc(settings.endpoint) || !(run.options.is_paced() || run.options.is_lockstep)
                   ? 0
                   : spin_ns_,
               io_core_of(run, index)),
      publisher_(
          io_core_.host([&] { return make_publisher(run, index, std::move(settings), rules); })),
      releaser_(std::move(rules), run.course, queues_, publisher_) {
  run.course.listeners.bells.push_back(&bell_);
}

Lane::~Lane() {
  run_.halt.request();
  close();
}

void Lane::open() {
  const TunedThread for_release(run_.tuning, 2 * index_, run_.options.warn);
  releasing_ = std::jthread([this] {
    set_up_thread("release");
    run_.halt.on_failure_of([this] { release(); });
    is_done_ = true;
    run_.progress.ring();
    run_.halt.on_failure_of([this] {
      for (; !is_closing_; sleep_for(longest_sleep_ns)) publisher_.serve();
      publisher_.linger(run_.interrupted);
    });
  });
}

void Lane::release() {
  std::int64_t told_ns = 0;
  std::int64_t latest_ns = 0;
  while (!run_.halt.is_requested() && !releaser_.is_finished()) {
    const std::uint64_t heard = bell_.rings();
    const std::int64_t now_ns = host_now_ns();
    const std::int64_t next_ns = releaser_.poll(now_ns);
    const bool has_slack = next_ns - now_ns > slack_to_serve_ns;
    if (has_slack &&
        std::exchange(told_ns, releaser_.done_before_ns()) != releaser_.done_before_ns())
      run_.progress.ring();

    if (now_ns - served_ns_ > (has_slack ? serve_interval_ns : longest_sleep_ns)) {
      publisher_.serve();
      served_ns_ = host_now_ns();
    } else if (next_ns > now_ns) {
      idle(heard, next_ns, now_ns);
    } else {
      busy_ns_ = now_ns;
      if (std::exchange(latest_ns, releaser_.latest_frame_ns()) != releaser_.latest_frame_ns())
        sent_ns_ = now_ns;
    }
  }
}

/// Returns at once to spin.
void Lane::idle(std::uint64_t heard, std::int64_t next_ns, std::int64_t now_ns) {
  // A frame of live state comes only as it falls due, and the next step may come at any time.
  const std::int64_t expected_ns = releaser_.expected_ns();
  if (expected_ns > now_ns - spin_ns_) next_ns = std::min(next_ns, expected_ns);
  const bool awaits_step =
      next_ns == never && run_.options.is_lockstep && now_ns - busy_ns_ < spin_ns_;
  // Its frames are due as they come, and a sleeping thread would add to that baseline's lateness.
  const bool never_sleeps = run_.options.pacer == Pacer::device_sleep;
  if (next_ns - now_ns > spin_ns_ && !awaits_step && !never_sleeps)
    return bell_.sleep(heard, std::min(next_ns - spin_ns_, now_ns + longest_sleep_ns));
  if (next_ns - now_ns < waking::latest_ns) return;

  io_core_.keep_until(now_ns + spin_ns_ / 4);
  if (next_ns != never && waking::is_time(now_ns, sent_ns_, next_ns)) {
    publisher_.wake();
    sent_ns_ = now_ns;
  } else {
    sched_yield();  // in case it shares its core with the I/O thread
  }
}

}  // namespace hilsense

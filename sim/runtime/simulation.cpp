#include "sim/runtime/simulation.h"

#include <algorithm>

#include "kernels/host_clock.h"
#include "sim/runtime/description.h"
#include "sim/text/utc.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

constexpr std::int64_t watch_interval_ns = 20 * millisecond;
constexpr std::int64_t start_margin_ns = 10 * millisecond;  // for threads to start

/// How many of a sensor's frames were past their lateness limit at that host time.
std::uint64_t frames_overdue(const SensorPlan& sensor, const RunState& run, std::int64_t host_ns) {
  const std::int64_t limit_ns = sensor.lateness_limit_ns(run.options.speed);
  std::int64_t frames =
      sensor.schedule.frames_due_before(run.timeline.simulated_ns(host_ns - limit_ns));
  if (run.options.duration_ns)
    frames = std::min(frames, sensor.schedule.frames_begun_before(*run.options.duration_ns));
  return static_cast<std::uint64_t>(frames);
}

}  // namespace

Simulation::Simulation(const Plan& plan, const RunOptions& options, const Backend& backend,
                       const std::atomic<bool>& interrupted)
    : run_{plan, options, backend, interrupted} {
  std::vector<std::string> bound;
  for (const EndpointPlan& endpoint : plan.endpoints)
    bound.push_back(lanes_.emplace_back(endpoint, run_).publisher().endpoint());
  for (Lane& lane : lanes_) lane.prepare();
  description_ = describe(run_, bound);
}

v1::End Simulation::run() {
  run_.halt.on_failure_of([this] { watch(); });
  return finish();
}

void Simulation::watch() {
  post_description();
  for (Lane& lane : lanes_) lane.open();
  std::int64_t stats_ns = host_now_ns() + second;
  while (!run_.interrupted && !run_.halt.is_requested() && !are_lanes_done()) {
    if (!description_.has_time_zero_ns() && run_.gate.is_open()) {
      start();
      stats_ns = run_.timeline.zero_ns + second;
    }
    if (host_now_ns() >= stats_ns) {
      post_stats();
      while (stats_ns <= host_now_ns()) stats_ns += second;
    }
    sleep_until(std::min(stats_ns, host_now_ns() + watch_interval_ns));
  }
}

void Simulation::start() {
  std::int64_t delay_ns = 0;
  if (run_.options.is_paced()) {
    for (const Lane& lane : lanes_)
      delay_ns = std::max(delay_ns, lane.pacing().lead_ns() + start_margin_ns);
  }
  run_.timeline.zero_ns = host_now_ns() + delay_ns;
  description_.set_time_zero_ns(run_.timeline.zero_ns);
  if (!description_.has_start_time_unix_ns())
    description_.set_start_time_unix_ns(unix_now_ns() + delay_ns);
  post_description();
  for (Lane& lane : lanes_) lane.start();
}

v1::End Simulation::finish() {
  const bool is_cut_short = run_.halt.is_requested() || !are_lanes_done();
  const std::int64_t stopped_ns = host_now_ns();
  run_.halt.request();
  while (!are_lanes_done()) sleep_for(millisecond);

  v1::End end;
  const bool has_deadlines = description_.has_time_zero_ns() && run_.options.is_paced();
  *end.mutable_topics() =
      counts(is_cut_short && has_deadlines ? std::optional(stopped_ns) : std::nullopt);
  end.set_reason(is_cut_short ? v1::End::INTERRUPTED : v1::End::COMPLETED);
  if (const auto error = run_.halt.error()) {
    end.set_reason(v1::End::FAILED);
    end.set_error(*error);
  }
  for (Lane& lane : lanes_) {
    end.set_endpoint(lane.publisher().endpoint());
    lane.publisher().post(topics::end, encode(end));
    lane.close();
  }
  return end;
}

bool Simulation::are_lanes_done() const { return std::ranges::all_of(lanes_, &Lane::is_done); }

Simulation::Counts Simulation::counts(std::optional<std::int64_t> stopped_ns) const {
  Counts all;
  for (std::size_t i = 0; i < run_.plan.sensors.size(); ++i) all.Add();
  for (const Lane& lane : lanes_) {
    for (std::size_t i = 0; i < lane.sensors().size(); ++i) {
      const SensorPlan& sensor = *lane.sensors()[i];
      v1::TopicCounts& counts = all[static_cast<int>(&sensor - run_.plan.sensors.data())];
      counts.set_topic(sensor.topic);
      counts.set_late(lane.tally(i).late);
      counts.set_sent(lane.tally(i).sent);
      counts.set_dropped_overrun(lane.tally(i).dropped);
      const std::uint64_t dealt_with = counts.sent() + counts.dropped_overrun();
      counts.set_produced(
          std::max(dealt_with, stopped_ns ? frames_overdue(sensor, run_, *stopped_ns) : 0));
      counts.set_dropped_at_stop(counts.produced() - dealt_with);
    }
  }
  return all;
}

/// An unpaced run has no clock of its own, so it has come as far as its latest frame.
std::int64_t Simulation::simulated_now_ns() const {
  if (!description_.has_time_zero_ns()) return 0;
  if (run_.options.is_paced())
    return std::max<std::int64_t>(run_.timeline.simulated_ns(host_now_ns()), 0);
  std::int64_t latest_ns = 0;
  for (const Lane& lane : lanes_) {
    for (std::size_t i = 0; i < lane.sensors().size(); ++i) {
      const auto sent = static_cast<std::int64_t>(lane.tally(i).sent);
      if (sent > 0) latest_ns = std::max(latest_ns, lane.sensors()[i]->schedule.due_ns(sent - 1));
    }
  }
  return latest_ns;
}

std::string Simulation::encode(const google::protobuf::Message& body) const {
  const std::int64_t time_ns = simulated_now_ns();
  std::string message(header_bytes, '\0');
  write_header({.run_id = run_.run_id, .time_ns = time_ns, .stamp_ns = time_ns},
               reinterpret_cast<std::byte*>(message.data()));
  body.AppendToString(&message);
  return message;
}

void Simulation::post_description() {
  for (Lane& lane : lanes_) {
    description_.set_endpoint(lane.publisher().endpoint());
    lane.publisher().post(topics::describe, encode(description_));
  }
}

void Simulation::post_stats() {
  v1::Stats stats;
  *stats.mutable_topics() = counts(std::nullopt);
  for (const Lane& lane : lanes_) *stats.add_pacing() = lane.pacing();
  const std::string message = encode(stats);
  for (Lane& lane : lanes_) lane.publisher().post(topics::stats, message);
}

}  // namespace hilsense

#include "sim/bridges/autopilot/stepper.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/wire/topics.h"

namespace hilsense::bridges {

bool needs_vehicle_model(const v1::Describe& run, const Source& sensor) {
  return std::ranges::count(run.live_platforms(), sensor.info.platform(), &v1::LivePlatform::name) >
         0;
}

Stepper::Stepper(const Session& session, Stepping stepping, Source imu, Outputs& outputs, Take take)
    : session_(session),
      stepping_(stepping),
      imu_(std::move(imu)),
      outputs_(outputs),
      take_(std::move(take)),
      name_(session.description.has_journal() ? fmt::format("{}[{}]", imu_.name(), imu_.place)
                                              : ""),
      control_(session.control()),
      subscription_(join_and_subscribe()),
      has_vehicle_model_(needs_vehicle_model(session.description, imu_)),
      frames_(static_cast<std::size_t>(subscription_.description().topics_size())) {}

/// In that order, so that a run that waits for its subscribers starts with all its steppers.
Subscription Stepper::join_and_subscribe() {
  v1::Request request;
  request.set_join(name_);
  if (name_.empty()) request.mutable_status();
  try {
    control_.call(request, [this] { return session_.stop.load(); });
  } catch (const std::runtime_error& silence) {
    if (!session_.stop) throw std::runtime_error(session_.explain_control(silence));
  }
  return session_.subscribe(session_.all_topics(), {});  // each reply tells of its step
}

Stepper::~Stepper() {
  v1::Request request;
  request.set_leave(name_);
  if (!name_.empty()) tell_run(request);
}

void Stepper::tell_run(v1::Request& request) {
  if (subscription_.end()) return;
  try {
    control_.call(request,
                  [until_ns = host_now_ns() + second] { return host_now_ns() > until_ns; });
  } catch (const std::exception&) {
    // Then it has gone.
  }
}

void Stepper::run(const std::function<bool()>& cycle) {
  // A description of the started run shows that the subscriptions have arrived.
  for (bool is_ready = false; !is_ready && !subscription_.is_over();) {
    const std::optional<Delivery> delivery = receive();
    is_ready = delivery && delivery->topic == topics::describe &&
               subscription_.description().has_time_zero_ns();
  }
  v1::Request request;
  try {
    request.mutable_pause();  // which is answered once another's step is complete
    if (!subscription_.is_over()) time_ns_ = call(request).time_ns();
    while (!subscription_.is_over() && cycle()) continue;
  } catch (const std::runtime_error& problem) {
    // A run that has been stopped takes no more requests, which is no failure.
    while (!subscription_.is_over() && receive()) continue;
    if (subscription_.is_over()) return;
    request.mutable_stop();  // or it would stand still for ever
    if (session_.is_strict && !session_.host.is_simulator) tell_run(request);
    session_.host.on_failure(problem.what());
    throw std::runtime_error(problem.what());
  }
  while (!subscription_.is_over()) receive();
}

bool Stepper::step(const Controls& controls, bool is_held, bool keeps_up) {
  const FrameSchedule imu = imu_.schedule();
  const std::int64_t due_ns = imu.due_ns(imu.frames_due_before(time_ns_));
  v1::Request request;
  v1::Step& step = *request.mutable_step();
  step.set_duration_ns(due_ns + 1 - time_ns_);
  step.set_stepper(name_);
  keep_pace(step.duration_ns(), keeps_up);

  outputs_.topic().repeat_for_newcomers(has_vehicle_model_ && !has_met_vehicle_);
  outputs_.add_to(step, controls, sample_ns_, due_ns - imu.latency_ns, is_held);
  sample_ns_ = due_ns - imu.latency_ns;
  if (has_vehicle_model_) await_vehicle(sample_ns_);

  const v1::Reply reply = call(request);
  time_ns_ = reply.time_ns();
  await_frames(reply.frames_sent());
  return reply.phase() != v1::Reply::ENDED;
}

void Stepper::keep_pace(std::int64_t step_ns, bool keeps_up) {
  double speed = stepping_.most_speed;
  if (!keeps_up && (speed == 0 || speed > 1)) speed = 1;
  if (speed == 0) return;
  const std::int64_t real_ns = std::llround(static_cast<double>(step_ns) / speed);
  paced_ns_ = std::max(paced_ns_ + real_ns, host_now_ns() - real_ns);
  while (host_now_ns() < paced_ns_ && !has_ended())
    sleep_until(std::min(paced_ns_, host_now_ns() + 100 * millisecond));
}

void Stepper::await_vehicle(std::int64_t time_ns) {
  constexpr std::int64_t start_up_ns = 10 * second;
  const v1::Describe& run = session_.description;
  if (run.has_duration_ns() && time_ns >= run.duration_ns() && session_.is_strict) return;
  const std::string& platform = imu_.info.platform();
  const std::int64_t patience_ns =
      std::max(stepping_.timeout_ns, session_.is_strict && !has_met_vehicle_ ? start_up_ns : 0);
  v1::Request request;
  request.mutable_status();
  for (const std::int64_t began_ns = host_now_ns(); host_now_ns() - began_ns < patience_ns;
       sleep_for(has_met_vehicle_ ? 20 * microsecond : millisecond)) {
    const v1::Reply reply = call(request);
    if (session_.stop || reply.phase() == v1::Reply::ENDED) return;
    const auto live = std::ranges::find(reply.live(), platform, &v1::LiveStatus::platform);
    if (live != reply.live().end() && live->has_latest_time_ns() &&
        live->latest_time_ns() >= time_ns) {
      has_met_vehicle_ = true;
      return;
    }
  }
  if (session_.is_strict) {
    throw std::runtime_error(
        fmt::format("no vehicle model sent the state of {} for {:.9g} s within {}{}",
                    in_quotes(platform), seconds(time_ns), format_duration(patience_ns),
                    has_met_vehicle_ ? "" : "; start one, or give the platform a plant"));
  }
  if (vehicle_timeouts_++ == 0)
    session_.tell("warning: no vehicle model answered with its state at next_time_ns");
}

void Stepper::await_frames(std::uint64_t sent) {
  const std::int64_t began_ns = host_now_ns();
  while (total_frames_ < sent && !subscription_.is_over()) {
    const std::optional<Delivery> delivery = receive();
    if (!delivery) continue;
    // Frames that are still missing by now were sent before the bridge joined.
    v1::Stats stats;
    if (delivery->topic != topics::stats || delivery->received_ns - began_ns < second / 2 ||
        !delivery->parse_into(stats)) {
      continue;
    }
    for (int i = 0; i < stats.topics_size(); ++i) note_sent(i, stats.topics(i).sent());
  }
}

std::optional<Delivery> Stepper::receive() {
  std::optional<Delivery> delivery = subscription_.receive();
  if (delivery) take(*delivery);
  return delivery;
}

void Stepper::take(const Delivery& delivery) {
  if (delivery.topic_index < 0) return;
  note_sent(delivery.topic_index, delivery.header.sequence + 1);
  take_(delivery, subscription_);
}

void Stepper::note_sent(int topic, std::uint64_t frames) {
  std::uint64_t& known = frames_.at(static_cast<std::size_t>(topic));
  total_frames_ += std::max(known, frames) - known;
  known = std::max(known, frames);
}

bool Stepper::has_ended() {
  return subscription_.drain([this](const Delivery& delivery) { take(delivery); });
}

v1::Reply Stepper::call(v1::Request& request) {
  return control_.call(request, [this] { return has_ended(); });
}

void Stepper::tell_counts() const {
  session_.tell_count(vehicle_timeouts_, "steps went on without the vehicle's state");
}

}  // namespace hilsense::bridges

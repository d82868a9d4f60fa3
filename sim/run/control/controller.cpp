#include "sim/run/control/controller.h"

#include <utility>

#include <fmt/format.h>

#include "sim/base/errors.h"
#include "sim/plan/plan_description.h"

namespace hilsense {
namespace {

using Request = v1::Request;

constexpr std::size_t most_waiting_bytes = 256'000'000;
constexpr std::size_t most_waiting = 1000;
constexpr std::int64_t change_notice_ns = millisecond;  // for every thread to learn of a change

bool moves_time(const Request& request) {
  return request.has_pause() || request.has_resume() || request.has_speed() || request.has_step();
}

v1::FaultInfo with_id(const Fault& fault) {
  v1::FaultInfo info = describe_fault(fault);
  info.set_id(fault.id);
  return info;
}

}  // namespace

bool Controller::skim(google::protobuf::io::ZeroCopyInputStream& stream, std::size_t bytes,
                      Request& request) {
  // A request that has to wait must own its arrays.
  return waiting_.empty() && intake_.skim(stream, bytes, request);
}

void Controller::submit(Request& request, Answer answer) {
  if (request.has_follow()) return follow(request, answer);
  bool has_begun = false;
  const bool goes_first = waiting_.empty() || request.has_status() || request.has_stop();
  if (goes_first && advance(request, answer, has_begun)) return;
  if (!has_begun && !waiting_.empty() &&
      (waiting_.size() == most_waiting ||
       request.ByteSizeLong() * waiting_.size() > most_waiting_bytes)) {
    v1::Reply reply = refusal("too many requests are waiting for earlier ones");
    reply.set_id(request.id());
    return answer(reply);
  }
  waiting_.push_back({std::move(request), std::move(answer), has_begun});
}

void Controller::poll() {
  if (steppers_.has_step_until(hold_ns_) && is_settled()) answer_steppers(hold_ns_);
  while (!waiting_.empty() &&
         advance(waiting_[0].request, waiting_[0].answer, waiting_[0].has_begun))
    waiting_.pop_front();
  send_journal();
}

void Controller::close() {
  for (const Task& task : waiting_) {
    v1::Reply reply = refusal(task.has_begun && is_settled() ? "" : "the run has ended");
    reply.set_id(task.request.id());
    reply.set_frames_sent(frames_sent());
    task.answer(reply);
  }
  waiting_.clear();
  answer_steppers(never, is_settled() ? "" : "the run has ended");
  send_journal(true);
}

void Controller::answer_steppers(std::int64_t until_ns, const std::string& error) {
  v1::Reply reply = refusal(error);
  reply.set_frames_sent(frames_sent());
  for (const Steppers::Step& step : steppers_.take_steps(until_ns)) {
    reply.set_id(step.id);
    step.answer(reply);
  }
}

void Controller::follow(const Request& request, const Answer& answer) {
  std::vector<v1::FaultInfo> faults;
  for (const Fault& fault : inputs_.faults.unended(broadcast_.simulated_now_ns()))
    faults.push_back(with_id(fault));
  try {
    journal_.follow(request, answer, std::move(faults));
  } catch (const InputError& problem) {
    return answer(refusal(problem.what()));
  }
  for (const std::string& name : request.follow().messages()) inputs_.faults.add_bus_message(name);
  send_journal();
}

void Controller::send_journal(bool is_last) {
  if (!journal_.is_followed()) return;
  v1::Reply status;
  add_status(status);
  const SimulationClock clock = run_.clock.get();
  if (!is_last && status.phase() == v1::Reply::ENDED)
    status.set_phase(clock.is_held() ? v1::Reply::PAUSED : v1::Reply::RUNNING);
  if (is_last) status.set_phase(v1::Reply::ENDED);
  // In this order, so that a run at rest is never given an earlier time.
  const bool is_at_rest = clock.is_held() && is_settled();
  const std::int64_t done_ns = std::min(status.time_ns(), broadcast_.done_before_ns());
  journal_.poll(std::move(status),
                {done_ns, clock.changes, is_at_rest ? std::optional(frames_sent()) : std::nullopt});
}

void Controller::change_faults(const Request& request, v1::Reply& reply) {
  const std::int64_t now_ns = broadcast_.simulated_now_ns();
  const auto change = [&](std::int64_t not_before_ns) {
    return request.has_inject()
               ? std::vector{inputs_.faults.inject(request.inject(), now_ns, not_before_ns)}
               : inputs_.faults.clear(request.clear(), now_ns, not_before_ns);
  };
  for (const Fault& fault : replicas_ != nullptr
                                ? replicas_->change_faults(request.inject(), now_ns, change)
                                : change(0)) {
    *reply.add_faults() = describe_fault(fault);
    journal_.add(with_id(fault));
  }
  send_journal();
}

v1::Reply Controller::refusal(const std::string& cause) const {
  v1::Reply reply;
  reply.set_error(cause);
  add_status(reply);
  return reply;
}

/// Says whether the request has been answered.
bool Controller::advance(const Request& request, const Answer& answer, bool& has_begun) {
  v1::Reply reply;
  if (!has_begun) {
    if (moves_time(request) && !is_settled()) return false;
    try {
      carry_out(request, answer, reply);
    } catch (const InputError& problem) {
      reply.set_error(problem.what());
    }
    has_begun = true;
  }
  // It waits for the others, and must not hold up their requests.
  if (reply.error().empty() && !request.step().stepper().empty()) return true;
  if (reply.error().empty() && (request.has_pause() || request.has_step()) && !is_settled())
    return false;
  reply.set_id(request.id());
  if (!request.has_state() && !request.has_stream()) reply.set_frames_sent(frames_sent());
  add_status(reply);
  answer(reply);
  return true;
}

/// Whether the last change of pace has come into force, and any frames before a hold are out.
bool Controller::is_settled() const {
  const SimulationClock clock = run_.clock.get();
  if (!run_.has_started) return false;
  if (!clock.is_held()) return broadcast_.done_before_ns() >= clock.changed_ns;
  return broadcast_.done_before_ns() >= clock.limit_ns() && broadcast_.is_flushed() &&
         others().is_flushed;
}

void Controller::carry_out(const Request& request, const Answer& answer, v1::Reply& reply) {
  const bool is_held = run_.clock.get().is_held();
  if (run_.options.is_lockstep && (request.has_resume() || request.has_speed()))
    throw InputError("in lockstep, time advances only by steps");
  switch (request.action_case()) {
    case Request::kStatus:
      for (const Fault& fault : inputs_.faults.unended(broadcast_.simulated_now_ns()))
        *reply.add_faults() = describe_fault(fault);
      for (const auto& entry : inputs_.live) *reply.add_live() = entry.second.status();
      for (const std::string& peer : broadcast_.awaited()) reply.add_waiting_for(peer);
      for (const std::string& peer : others().awaited) reply.add_waiting_for(peer);
      for (const std::string& peer : steppers_.awaited()) reply.add_waiting_for(peer);
      return;
    case Request::kPause:
      return is_held ? void() : pause();
    case Request::kResume:
      return is_held ? go_on(speed_) : void();
    case Request::kSpeed:
      if (!run_.options.is_paced())
        throw InputError("a run at --speed max cannot change its speed");
      if (!(request.speed() >= slowest_speed && request.speed() <= fastest_speed))
        throw InputError(
            fmt::format("a speed must be from {:g} to {:g}", slowest_speed, fastest_speed));
      speed_ = request.speed();
      return is_held ? void() : go_on(speed_);
    case Request::kStep:
      if (request.step().stepper().empty()) return hold_at(begin_step(request.step()));
      steppers_.check_may_step(request.step().stepper());
      steppers_.allow(request.step().stepper(), begin_step(request.step()), {request.id(), answer});
      return hold_at(steppers_.allowed_ns());
    case Request::kJoin:
      if (!run_.options.is_lockstep) throw InputError("only a run in lockstep can be joined");
      return steppers_.join(request.join(), hold_ns_);
    case Request::kLeave:
      steppers_.leave(request.leave());
      return hold_at(steppers_.allowed_ns());
    case Request::kInject:
    case Request::kClear:
      return change_faults(request, reply);
    case Request::kStop:
      return run_.halt.request();
    case Request::kState:
      return intake_.take(std::array{&request.state()}, {});
    case Request::kSet:
      return intake_.take({}, request.set().writes());
    case Request::kStream:
      return intake_.take({}, request.stream().writes());
    case Request::kActuators:
      if (v1::Journal* entries = journal_.entries())
        *entries->add_actuators() = request.actuators();
      return;
    case Request::kFollow:
    case Request::ACTION_NOT_SET:
      throw InputError("the request names no action that this simulator knows");
  }
}

/// The earliest simulated time from `host_ns` on that nothing has gone beyond.
std::int64_t Controller::time_of_change(const SimulationClock& clock, std::int64_t host_ns) const {
  if (clock.is_held()) return clock.hold_ns;
  return std::max({run_.clock.reached_ns(clock, host_ns), run_.clock.horizon.latest_ns() + 1,
                   clock.changed_ns, inputs_.faults.live_claimed_ns(), intake_.stamped_ns()});
}

void Controller::change_clock(const std::function<void(SimulationClock&, std::int64_t)>& change) {
  const bool must_ask = replicas_ != nullptr && !run_.clock.get().is_held();
  const std::int64_t not_before_ns = must_ask ? replicas_->hold_clocks() : 0;
  run_.clock.update([&](SimulationClock& clock) { change(clock, not_before_ns); });
  if (replicas_ != nullptr) replicas_->share_clock();
}

void Controller::pause() {
  change_clock([this](SimulationClock& clock, std::int64_t not_before_ns) {
    const std::int64_t at_ns = std::max(time_of_change(clock, host_now_ns()), not_before_ns);
    clock.change(at_ns, {0, 0});
    clock.hold_ns = at_ns;
  });
}

/// The new pace begins late enough for its first frames to be ready.
void Controller::go_on(double speed) {
  const std::int64_t delay_ns = std::max(lead_ns_(), others().lead_ns) + change_notice_ns;
  change_clock([&](SimulationClock& clock, std::int64_t not_before_ns) {
    const std::int64_t host_ns = host_now_ns() + delay_ns;
    const std::int64_t from_ns = std::max(time_of_change(clock, host_ns), not_before_ns);
    Timeline next{0, speed};
    if (next.is_paced()) next.zero_ns = host_ns - next.real_span_ns(from_ns);
    clock.change(from_ns, next);
  });
}

std::int64_t Controller::begin_step(const v1::Step& step) {
  constexpr std::int64_t longest_ns = 1'000'000 * second;
  const SimulationClock clock = run_.clock.get();
  if (!clock.is_held()) throw InputError("only a paused run, or one in lockstep, takes steps");
  if (step.duration_ns() <= 0 || step.duration_ns() > longest_ns ||
      clock.hold_ns + step.duration_ns() > end_of_time_ns)
    throw InputError("a step must last from 1 ns to 1,000,000 s");
  intake_.take({step.states().data(), static_cast<std::size_t>(step.states_size())}, step.writes(),
               step.duration_ns());
  if (step.has_actuators() && journal_.entries() != nullptr)
    *journal_.entries()->add_actuators() = step.actuators();
  return clock.hold_ns + step.duration_ns();
}

void Controller::hold_at(std::int64_t time_ns) {
  if (time_ns <= hold_ns_) return;
  SimulationClock clock = run_.clock.get();
  clock.hold_ns = hold_ns_ = time_ns;
  clock.is_last_step = clock.hold_ns >= clock.end_ns;
  run_.clock.set(clock);
  if (replicas_ != nullptr) replicas_->share_clock();
}

void Controller::add_status(v1::Reply& reply) const {
  const SimulationClock clock = run_.clock.get();
  const bool has_ended = run_.halt.is_requested() || clock.is_last_step;
  reply.set_phase(has_ended           ? v1::Reply::ENDED
                  : !run_.has_started ? v1::Reply::WAITING
                  : clock.is_held()   ? v1::Reply::PAUSED
                                      : v1::Reply::RUNNING);
  reply.set_time_ns(broadcast_.simulated_now_ns());
  reply.set_speed(speed_);
}

}  // namespace hilsense

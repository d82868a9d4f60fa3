#include "sim/run/control/controller.h"

#include <map>
#include <utility>

#include <fmt/format.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

using Request = v1::Request;

constexpr std::size_t most_waiting_bytes = 256'000'000;
constexpr std::size_t most_waiting = 1000;
constexpr std::int64_t change_notice_ns = millisecond;  // for every thread to learn of a change

bool moves_time(const Request& request) {
  return request.has_pause() || request.has_resume() || request.has_speed() || request.has_step();
}

void add_faults(const std::vector<Fault>& faults, v1::Reply& reply) {
  for (const Fault& fault : faults) {
    v1::FaultInfo& info = *reply.add_faults();
    info.set_name(fault.name);
    info.set_sensor(fault.sensor);
    info.set_kind(std::string(fault.kind_name()));
    info.set_from_ns(fault.from_ns);
    if (fault.until_ns != never) info.set_until_ns(fault.until_ns);
  }
}

}  // namespace

bool Controller::skim(google::protobuf::io::ZeroCopyInputStream& stream, std::size_t bytes,
                      Request& request) {
  // A request that has to wait must own its arrays.
  if (!is_busy()) skimmed_ = skim_state(stream, bytes, inputs_, request);
  return skimmed_.has_value();
}

void Controller::submit(Request& request, Answer answer) {
  bool has_begun = false;
  const bool goes_first = waiting_.empty() || request.has_status() || request.has_stop();
  if (goes_first && advance(request, answer, has_begun)) return;
  if (!has_begun && is_busy() &&
      (waiting_.size() == most_waiting ||
       request.ByteSizeLong() * waiting_.size() > most_waiting_bytes)) {
    v1::Reply reply = refusal("too many requests are waiting for earlier ones");
    reply.set_id(request.id());
    return answer(reply);
  }
  waiting_.push_back({std::move(request), std::move(answer), has_begun});
}

void Controller::poll() {
  while (is_busy() && advance(waiting_[0].request, waiting_[0].answer, waiting_[0].has_begun))
    waiting_.pop_front();
}

void Controller::close() {
  for (const Task& task : waiting_) {
    v1::Reply reply = refusal(task.has_begun && is_settled() ? "" : "the run has ended");
    reply.set_id(task.request.id());
    reply.set_frames_sent(broadcast_.frames_sent());
    task.answer(reply);
  }
  waiting_.clear();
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
      carry_out(request, reply);
    } catch (const InputError& problem) {
      reply.set_error(problem.what());
    }
    has_begun = true;
  }
  if (reply.error().empty() && (request.has_pause() || request.has_step()) && !is_settled())
    return false;
  reply.set_id(request.id());
  if (!request.has_state()) reply.set_frames_sent(broadcast_.frames_sent());
  add_status(reply);
  answer(reply);
  return true;
}

/// Whether the last change of pace has come into force, and any frames before a hold are out.
bool Controller::is_settled() const {
  const SimulationClock clock = run_.clock.get();
  if (!run_.has_started) return false;
  if (!clock.is_held()) return broadcast_.done_before_ns() >= clock.changed_ns;
  return broadcast_.done_before_ns() >= clock.limit_ns() && broadcast_.is_flushed();
}

void Controller::carry_out(const Request& request, v1::Reply& reply) {
  const bool is_held = run_.clock.get().is_held();
  if (run_.options.is_lockstep && (request.has_resume() || request.has_speed()))
    throw InputError("in lockstep, time advances only by steps");
  switch (request.action_case()) {
    case Request::kStatus:
      add_faults(inputs_.faults.unended(broadcast_.simulated_now_ns()), reply);
      for (const auto& entry : inputs_.live) *reply.add_live() = entry.second.status();
      for (const std::string& peer : broadcast_.awaited()) reply.add_waiting_for(peer);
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
      return step(request.step());
    case Request::kInject:
      return add_faults({inputs_.faults.inject(request.inject(), broadcast_.simulated_now_ns())},
                        reply);
    case Request::kClear:
      return add_faults(inputs_.faults.clear(request.clear(), broadcast_.simulated_now_ns()),
                        reply);
    case Request::kStop:
      return run_.halt.request();
    case Request::kState:
      return take_states(std::array{&request.state()}, 0);
    case Request::kSet:
    case Request::kStream:
    case Request::ACTION_NOT_SET:
      throw InputError("the request names no action that this simulator knows");
  }
}

/// The earliest simulated time from `host_ns` on that nothing has gone beyond.
std::int64_t Controller::time_of_change(const SimulationClock& clock, std::int64_t host_ns) const {
  if (clock.is_held()) return clock.hold_ns;
  return std::max({run_.clock.reached_ns(clock, host_ns), run_.clock.horizon.latest_ns() + 1,
                   clock.changed_ns, inputs_.faults.live_claimed_ns(), stamped_ns_});
}

void Controller::pause() {
  run_.clock.update([this](SimulationClock& clock) {
    const std::int64_t at_ns = time_of_change(clock, host_now_ns());
    clock.change(at_ns, {0, 0});
    clock.hold_ns = at_ns;
  });
}

/// The new pace begins late enough for its first frames to be ready.
void Controller::go_on(double speed) {
  const std::int64_t delay_ns = lead_ns_() + change_notice_ns;
  run_.clock.update([&](SimulationClock& clock) {
    const std::int64_t host_ns = host_now_ns() + delay_ns;
    const std::int64_t from_ns = time_of_change(clock, host_ns);
    Timeline next{0, speed};
    if (next.is_paced()) next.zero_ns = host_ns - next.real_span_ns(from_ns);
    clock.change(from_ns, next);
  });
}

void Controller::step(const v1::Step& step) {
  constexpr std::int64_t longest_ns = 1'000'000 * second;
  SimulationClock clock = run_.clock.get();
  if (!clock.is_held()) throw InputError("only a paused run, or one in lockstep, takes steps");
  if (step.duration_ns() <= 0 || step.duration_ns() > longest_ns ||
      clock.hold_ns + step.duration_ns() > end_of_time_ns)
    throw InputError("a step must last from 1 ns to 1,000,000 s");
  take_states({step.states().data(), static_cast<std::size_t>(step.states_size())},
              step.duration_ns());
  clock.hold_ns += step.duration_ns();
  clock.is_last_step = clock.hold_ns >= clock.end_ns;
  run_.clock.set(clock);
}

/// Takes all of them or none. A time may lie `reach_ns` further ahead than usual.
void Controller::take_states(std::span<const v1::State* const> states, std::int64_t reach_ns) {
  std::vector<std::pair<LiveInput*, LiveInput::Entry>> entries;
  std::map<const LiveInput*, std::int64_t> latest_ns;
  for (const v1::State* state : states) {
    const auto found = inputs_.live.find(state->platform());
    if (found == inputs_.live.end())
      throw InputError("no sensor is on a live platform " + in_quotes(state->platform()));
    LiveInput& input = found->second;
    try {
      std::optional<LiveInput::Entry> skimmed = std::exchange(skimmed_, {});
      LiveInput::Entry entry =
          skimmed ? std::move(*skimmed) : input.pack(*state, latest_ns.contains(&input));
      entry.time_ns = time_of(*state, reach_ns);
      input.check_order(entry.time_ns);
      if (std::exchange(latest_ns.try_emplace(&input, entry.time_ns).first->second, entry.time_ns) >
          entry.time_ns)
        throw InputError("the step's states are not in the order of their times");
      entries.emplace_back(&input, std::move(entry));
    } catch (const InputError& problem) {
      input.count_refusal();
      throw InputError("the state of " + found->first + ": " + problem.what());
    }
  }
  for (auto& entry : entries) entry.first->add(entry.second);
}

// One state from far ahead, such as with a Unix time, would make every later one too old.
std::int64_t Controller::time_of(const v1::State& state, std::int64_t reach_ns) {
  constexpr std::int64_t tolerance_ns = 10 * second;
  // In real time the sender follows the clock, even if some endpoint has fallen behind it.
  const SimulationClock clock = run_.clock.get();
  const bool follows_clock = run_.has_started && !Horizon::binds(clock.timeline);
  const std::int64_t now_ns =
      follows_clock ? clock.simulated_ns(host_now_ns()) : broadcast_.simulated_now_ns();
  if (!state.has_time_ns()) stamped_ns_ = now_ns;
  if (state.time_case() == v1::State::TIME_NOT_SET) return now_ns;
  const std::int64_t given_ns = state.has_time_ns() ? state.time_ns() : state.host_time_ns();
  if (given_ns < 0) throw InputError("its time is negative");
  if (state.has_host_time_ns() && given_ns - host_now_ns() > tolerance_ns)
    throw InputError("its host_time_ns is not of the simulator's CLOCK_MONOTONIC");
  if (state.has_host_time_ns()) return run_.has_started ? clock.simulated_ns(given_ns, now_ns) : 0;
  if (given_ns - now_ns <= reach_ns + tolerance_ns) return given_ns;
  throw InputError(fmt::format("its time lies {} ahead of the run, whose time counts from zero",
                               format_duration(given_ns - now_ns)));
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

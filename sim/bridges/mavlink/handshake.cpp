#include "sim/bridges/mavlink/handshake.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "models/core/constants.h"
#include "sim/base/text/format.h"

namespace hilsense::bridges::mavlink {

Handshake::Handshake(const Settings& settings, Listen listen)
    : settings_(settings),
      listen_(std::move(listen)),
      longest_gap_(std::max<std::int64_t>(50 * millisecond / settings.tick_ns, 4)) {}

/// The second longest of the last ones, so that one skipped answer is no change of rate.
std::int64_t Handshake::usual_gap() const {
  std::int64_t longest = 1;
  std::int64_t next = 1;
  for (const std::int64_t gap : peer_.gaps) {
    next = std::max(next, std::min(gap, longest));
    longest = std::max(longest, gap);
  }
  return next;
}

bool Handshake::is_learning() const {
  return peer_.answered && peer_.lessons_left > 0 && tick_ - *peer_.answered < longest_gap_;
}

void Handshake::catch_up() {
  if (settings_.is_strict && has_ticked()) return;
  while (const std::optional<Answers::Answer> answer = listen_(0)) take(*answer);
}

void Handshake::await(const Tick& tick) {
  constexpr std::size_t most_clocks = 100'000;
  ++tick_;
  clock_ns_ = tick.clock_ns;
  if (peer_.clocks_us.size() == most_clocks) peer_.clocks_us.pop_front();
  peer_.clocks_us.push_back(static_cast<std::uint64_t>(tick.clock_ns / microsecond));

  for (bool has_heard = false; is_overdue(); has_heard = true) {
    const std::optional<Answers::Answer> answer = listen_(patience_ns(tick));
    if (!answer) {
      // An echo would have caught up by now.
      if (has_heard && !settings_.is_strict && usual_gap() == 1 && !is_learning())
        peer_.lags = true;
      return go_on_without(tick);
    }
    if (answer->is_departure && tick.is_last) return;
    take(*answer);
    if (answer->is_departure) return;
  }
}

/// For an answer that may never come, a strict run waits the longer the likelier one is. The least
/// is one tick, which costs nothing, since such steps go in real time.
std::int64_t Handshake::patience_ns(const Tick& tick) const {
  constexpr std::int64_t likely_ns = 100 * millisecond;
  const auto at_most = [&](std::int64_t time_ns) {
    return std::min(time_ns, settings_.timeout_ns);
  };
  if (!settings_.is_strict) return is_locked() ? settings_.timeout_ns : 0;
  if (!peer_.answered)
    return at_most(tick_ == 0 ? second : tick_ <= longest_gap_ ? likely_ns : settings_.tick_ns);
  if (peer_.unanswered == 0) return is_learning() ? at_most(second) : settings_.timeout_ns;
  if (!is_learning() && !tick.is_failing_over) return settings_.timeout_ns;
  return at_most(is_locked() || tick.has_imu ? likely_ns : settings_.tick_ns);
}

void Handshake::take(const Answers::Answer& answer) {
  constexpr int most_misses = 10;
  const Controls before = std::exchange(controls_, answer.controls);
  has_news_ = true;
  if (answer.is_departure) {
    if (settings_.is_strict)
      throw std::runtime_error(fmt::format("the autopilot left at {:.9g} s", seconds(clock_ns_)));
    held_ += std::exchange(peer_, {}).unanswered;
    return;
  }
  peer_.misses_left = controls_.is_lockstep || settings_.is_strict ? most_misses : 0;
  const std::optional<std::int64_t> tick = tick_of(controls_);
  if (!tick) return;
  const bool is_late = *tick <= peer_.given_up;
  const auto is_same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  if (is_late && settings_.is_strict && tick_ >= 0 &&
      !std::ranges::equal(before.channels, controls_.channels, is_same)) {
    throw std::runtime_error(fmt::format(
        "the autopilot's answer for {:.9g} s came only at {:.9g} s, so the result would depend on "
        "the machine's load; to allow that, turn 'strict' off",
        1e-6 * static_cast<double>(controls_.time_us), seconds(clock_ns_)));
  }
  note_gap(*tick - peer_.answered.value_or(*tick), is_late);
  peer_.answered = tick;
}

std::optional<std::int64_t> Handshake::tick_of(const Controls& controls) {
  if (controls.time_us <= peer_.stamp_us)
    return peer_.echoes && !peer_.lags ? std::nullopt : std::optional(tick_);
  peer_.stamp_us = controls.time_us;
  const auto found = std::ranges::lower_bound(peer_.clocks_us, controls.time_us);
  const std::int64_t age = peer_.clocks_us.end() - found - 1;
  peer_.echoes = age >= 0 && *found == controls.time_us;
  if (peer_.echoes && age == 0) peer_.lags = false;
  return peer_.echoes && !peer_.lags ? tick_ - age : tick_;
}

void Handshake::note_gap(std::int64_t gap, bool is_late) {
  constexpr std::size_t most_gaps = 16;
  const bool is_rate = gap >= 1 && gap <= longest_gap_;
  const bool is_lesson = is_rate && peer_.lessons_left > 0;
  if (!is_lesson || is_late) held_ += peer_.unanswered;
  peer_.unanswered = 0;
  peer_.silence_ns = 0;
  if (is_lesson) --peer_.lessons_left;
  if (is_rate) peer_.gaps.insert(peer_.gaps.end(), is_lesson ? 2 : 1, gap);
  while (peer_.gaps.size() > most_gaps) peer_.gaps.pop_front();
}

void Handshake::go_on_without(const Tick& tick) {
  peer_.given_up = tick_;
  if (!peer_.answered || !(controls_.is_lockstep || settings_.is_strict)) {
    ++early_;
    return;
  }
  if (settings_.is_strict && !tick.is_failing_over && !is_learning()) {
    throw std::runtime_error(fmt::format("the autopilot did not answer at {:.9g} s within {}",
                                         seconds(clock_ns_),
                                         format_duration(settings_.timeout_ns)));
  }
  // Or faults that follow each other would excuse it for ever.
  if (settings_.is_strict && tick.has_imu && (peer_.silence_ns += settings_.tick_ns) > second &&
      !is_learning()) {
    throw std::runtime_error(fmt::format("the autopilot has not answered since {:.9g} s",
                                         1e-6 * static_cast<double>(peer_.stamp_us)));
  }
  ++peer_.unanswered;
  if (!is_learning() && peer_.misses_left > 0) --peer_.misses_left;
}

}  // namespace hilsense::bridges::mavlink

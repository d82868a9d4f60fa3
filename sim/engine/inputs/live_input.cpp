#include "sim/engine/inputs/live_input.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "models/motion/odometer.h"
#include "sim/base/errors.h"
#include "sim/engine/inputs/state_packer.h"

namespace hilsense {
namespace {

/// Adds up each member's travel from the last state to the next, by the trapezoidal rule.
void add_travel(const LiveTrack& track, const double* last, double* next) {
  auto* travel = reinterpret_cast<Travel*>(next + track.start_of(LiveTrack::travel));
  for (std::uint32_t member = 0; member < track.members; ++member) {
    travel[member] = {};
    if (last == nullptr) continue;
    const LiveTrack::History from{track, LiveCopy::of(last, 0, 1, {0, 1}), member};
    const LiveTrack::History to{track, LiveCopy::of(next, 0, 1, {0, 1}), member};
    const std::int64_t span_ns = to.time_ns(0) - from.time_ns(0);
    travel[member] = Travel::of(from, 0);
    const auto add = [&](const LiveTrack::History& state, double span_s) {
      travel[member].linear +=
          span_s * (state.attitude(0).inverse() * state.vector(0, LiveTrack::velocity));
      travel[member].angular += span_s * state.vector(0, LiveTrack::angular_velocity);
    };
    if (span_ns <= track.max_age_ns ||
        has_travelled(to.vector(0, LiveTrack::position) - from.vector(0, LiveTrack::position),
                      from.vector(0, LiveTrack::velocity), to.vector(0, LiveTrack::velocity),
                      seconds(span_ns))) {
      add(from, seconds(span_ns) / 2);
      add(to, seconds(span_ns) / 2);
    } else {
      add(from, seconds(track.max_age_ns));  // until it froze
    }
  }
}

}  // namespace

LiveInput::Entry LiveInput::pack(const v1::State& state, bool waits_behind) {
  Entry entry;
  if (waits_behind) entry.own_numbers.resize(ring_.shape().stride);
  StatePacker packer(ring_, waits_behind ? entry.own_numbers.data() : nullptr);
  const std::array arrays{&state.position(),     &state.orientation(),
                          &state.velocity(),     &state.angular_velocity(),
                          &state.acceleration(), &state.angular_acceleration()};
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays.at(i)->empty()) continue;
    const std::span<double> numbers = packer.room(i, arrays.at(i)->size());
    std::copy_n(arrays.at(i)->data(), numbers.size(), numbers.begin());
    packer.check(i, numbers);
  }
  entry.has_accelerations = packer.finish();
  return entry;
}

// Only this thread changes the times, so it needs no lock to read them.
void LiveInput::check_order(std::int64_t time_ns) const {
  if (times_ns_.empty() || time_ns >= times_ns_.back()) return;
  throw InputError(fmt::format("its time, {} ns, is before that of the last state, {} ns", time_ns,
                               times_ns_.back()));
}

void LiveInput::add(const Entry& entry) {
  constexpr std::size_t more_times = 4096;  // that may arrive while a window is computed
  const LiveTrack& track = platform_.trajectory.live;
  double* numbers = ring_.next();
  if (!entry.own_numbers.empty()) ring_.begin_attempt();
  std::ranges::copy(entry.own_numbers, numbers);
  numbers[LiveTrack::stamp] = std::bit_cast<double>(entry.time_ns);
  if (platform_.has_odometer) add_travel(track, ring_.latest(), numbers);
  {
    const std::scoped_lock lock(mutex_);
    times_ns_.push_back(entry.time_ns);
    if (times_ns_.size() > track.depth + more_times) times_ns_.pop_front();
    ++accepted_;
  }
  ring_.publish(!entry.has_accelerations && !platform_.has_odometer);
  waiters.notify();
}

void LiveInput::count_refusal() {
  const std::scoped_lock lock(mutex_);
  ++refused_;
}

v1::LiveStatus LiveInput::status() const {
  const std::scoped_lock lock(mutex_);
  v1::LiveStatus status;
  status.set_platform(name_);
  status.set_accepted(static_cast<std::uint64_t>(accepted_));
  status.set_refused(refused_);
  if (!times_ns_.empty()) status.set_latest_time_ns(times_ns_.back());
  return status;
}

LiveInput::Ages LiveInput::ages(LiveStates used, const FrameSchedule& schedule,
                                std::int64_t first_ns, std::int64_t last_ns) const {
  const std::scoped_lock lock(mutex_);
  const auto place_of = [this](std::int64_t state) {
    return times_ns_.end() - std::min(accepted_ - state, std::ssize(times_ns_));
  };
  const std::ranges::subrange times(place_of(used.oldest), place_of(used.count));
  if (times.empty()) return {};
  const auto after = [&](std::int64_t time_ns) {
    return times.back() <= time_ns ? times.end() : std::ranges::upper_bound(times, time_ns);
  };
  const auto age_ns = [&](std::int64_t time_ns) -> std::optional<std::int64_t> {
    const auto later = after(time_ns);
    if (later != times.begin()) return time_ns - later[-1];
    // Where the ring has lost that state, the oldest one is carried backward.
    return used.oldest > 0 ? std::optional(time_ns - *later) : std::nullopt;
  };
  if (!age_ns(first_ns)) return {age_ns(last_ns), std::nullopt};

  const auto size_at = [&](std::int64_t time_ns) { return std::abs(age_ns(time_ns).value_or(0)); };
  std::int64_t greatest_ns = std::max(size_at(first_ns), size_at(last_ns));
  // Between its ends, the age is greatest just before each state.
  const SampleClock& clock = schedule.clock;
  for (auto state = after(first_ns); state != times.end() && *state <= last_ns; ++state) {
    const std::int64_t before_ns =
        schedule.span_ns > 0 ? *state - 1 : clock.time_ns(clock.samples_before(*state) - 1);
    greatest_ns = std::max(greatest_ns, size_at(before_ns));
  }
  return {age_ns(last_ns), greatest_ns};
}

}  // namespace hilsense

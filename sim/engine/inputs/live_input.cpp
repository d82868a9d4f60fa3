#include "sim/engine/inputs/live_input.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "sim/base/errors.h"

namespace hilsense {

// Only this thread changes the times, so it needs no lock to read them.
void LiveInput::check_order(std::int64_t time_ns) const {
  if (times_ns_.empty() || time_ns >= times_ns_.back()) return;
  throw InputError(fmt::format("its time, {} ns, is before that of the last {}, {} ns", time_ns,
                               rules_.is_variable ? "write" : "state", times_ns_.back()));
}

void LiveInput::publish(std::int64_t time_ns, bool is_short) {
  constexpr std::size_t more_times = 4096;  // that may arrive while a window is computed
  {
    const std::scoped_lock lock(mutex_);
    times_ns_.push_back(time_ns);
    if (times_ns_.size() > ring_.shape().depth + more_times) times_ns_.pop_front();
    ++accepted_;
  }
  ring_.publish(is_short);
  if (!rules_.has_plant) waiters.notify();
}

void LiveInput::settle(std::int64_t before_ns) {
  settled_ns_ = before_ns;
  waiters.notify();
}

std::pair<std::int64_t, std::optional<std::int64_t>> LiveInput::progress() const {
  const std::scoped_lock lock(mutex_);
  return {accepted_, times_ns_.empty() ? std::nullopt : std::optional(times_ns_.back())};
}

LiveInput::Ages LiveInput::ages(LiveStates used, const FrameSchedule& schedule,
                                std::int64_t first_ns, std::int64_t last_ns) const {
  const std::scoped_lock lock(mutex_);
  const auto place_of = [this](std::int64_t state) {
    return times_ns_.end() - std::min(accepted_ - state, std::ssize(times_ns_));
  };
  const auto oldest = place_of(used.oldest);
  const auto end = place_of(used.count);
  if (oldest == end) return {};
  const auto after = [&](std::int64_t time_ns) {
    return end[-1] <= time_ns ? end : std::upper_bound(oldest, end, time_ns);
  };
  const auto age_ns = [&](std::int64_t time_ns) -> std::optional<std::int64_t> {
    const auto later = after(time_ns);
    if (later != oldest) return time_ns - later[-1];
    // Where the ring has lost that state, the oldest one is carried backward.
    return used.oldest > 0 && !rules_.is_variable ? std::optional(time_ns - *later) : std::nullopt;
  };
  if (!age_ns(first_ns)) return {age_ns(last_ns), std::nullopt};

  const auto size_at = [&](std::int64_t time_ns) { return std::abs(age_ns(time_ns).value_or(0)); };
  std::int64_t greatest_ns = std::max(size_at(first_ns), size_at(last_ns));
  if (rules_.max_age_ns == never) return {age_ns(last_ns), greatest_ns};
  // Between its ends, the age is greatest just before each state.
  const SampleClock& clock = schedule.clock;
  for (auto state = after(first_ns); state != end && *state <= last_ns; ++state) {
    const std::int64_t before_ns =
        schedule.span_ns > 0 ? *state - 1 : clock.time_ns(clock.samples_before(*state) - 1);
    greatest_ns = std::max(greatest_ns, size_at(before_ns));
  }
  return {age_ns(last_ns), greatest_ns};
}

}  // namespace hilsense

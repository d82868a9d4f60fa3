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
  has_long_ |= !is_short;
  const LiveRing::Shape& shape = ring_.shape();
  if (mirror != nullptr)
    mirror->on_state(shape.number, time_ns,
                     {ring_.latest(), has_long_ ? shape.stride : shape.short_numbers}, is_short);
}

void LiveInput::adopt(std::int64_t time_ns, std::span<const double> numbers, bool is_short) {
  if (numbers.size() > ring_.shape().stride)
    throw std::runtime_error("a state does not fit " + name_);
  ring_.begin_attempt();
  std::ranges::copy(numbers, ring_.next());
  publish(time_ns, is_short);
}

void LiveInput::settle(std::int64_t before_ns) {
  settled_ns_ = before_ns;
  waiters.notify();
  if (mirror != nullptr) mirror->on_settled(ring_.shape().number, before_ns);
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

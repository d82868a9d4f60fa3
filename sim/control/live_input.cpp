#include "sim/control/live_input.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "sim/errors.h"

namespace hilsense {
namespace {

using Numbers = google::protobuf::RepeatedField<double>;

void append(std::vector<double>& numbers, const Numbers& array, const char* name,
            std::uint32_t members, std::int64_t axes = 3) {
  constexpr double largest = 1e12;  // products of these stay finite
  if (array.size() != members * axes) {
    throw InputError(fmt::format("'{}' has {} numbers, and {} member(s) need {}", name,
                                 array.size(), members, members * axes));
  }
  const auto bad =
      std::ranges::find_if(array, [](double value) { return !(std::abs(value) <= largest); });
  if (bad != array.end())
    throw InputError(
        fmt::format("'{}' holds {} for member {}", name, *bad, (bad - array.begin()) / axes));
  numbers.insert(numbers.end(), array.begin(), array.end());
}

/// Rounding is forgiven, as from single precision or a few printed digits.
void normalise(double* xyzw, std::uint32_t member) {
  const double square =
      xyzw[0] * xyzw[0] + xyzw[1] * xyzw[1] + xyzw[2] * xyzw[2] + xyzw[3] * xyzw[3];
  if (std::abs(square - 1) < 1e-14) return;
  const double length = std::sqrt(square);
  if (std::abs(length - 1) > 0.01)
    throw InputError(fmt::format("the 'orientation' of member {} has a length of {:.4g}, not 1",
                                 member, length));
  for (int i = 0; i < 4; ++i) xyzw[i] /= length;
}

}  // namespace

LiveInput::Entry LiveInput::pack(const v1::State& state) const {
  const LiveTrack& track = platform_.trajectory.live;
  const std::uint32_t members = track.members;
  const bool has_linear = state.acceleration_size() > 0;
  const bool has_angular = state.angular_acceleration_size() > 0;
  std::vector<double> numbers;
  numbers.reserve(track.start_of(LiveTrack::member_numbers));
  numbers.assign({0, has_linear ? 1.0 : 0, has_angular ? 1.0 : 0});

  append(numbers, state.position(), "position", members);
  append(numbers, state.orientation(), "orientation", members, 4);
  for (std::uint32_t i = 0; i < members; ++i)
    normalise(&numbers[track.start_of(LiveTrack::orientation) + 4 * i], i);
  append(numbers, state.velocity(), "velocity", members);
  append(numbers, state.angular_velocity(), "angular_velocity", members);
  if (has_linear) append(numbers, state.acceleration(), "acceleration", members);
  if (has_angular) {
    numbers.resize(track.start_of(LiveTrack::angular_acceleration));
    append(numbers, state.angular_acceleration(), "angular_acceleration", members);
  }
  return {0, std::move(numbers)};
}

void LiveInput::check_order(std::int64_t time_ns) const {
  const std::scoped_lock lock(mutex_);
  if (entries_.empty() || time_ns >= entries_.back()->time_ns) return;
  throw InputError(fmt::format("its time, {} ns, is before that of the last state, {} ns", time_ns,
                               entries_.back()->time_ns));
}

void LiveInput::add(Entry entry) {
  entry.numbers[LiveTrack::stamp_s] = seconds(entry.time_ns);
  {
    const std::scoped_lock lock(mutex_);
    entries_.push_back(std::make_shared<const Entry>(std::move(entry)));
    if (entries_.size() > platform_.trajectory.live.depth) entries_.pop_front();
    ++accepted_;
  }
  listeners.ring();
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
  if (!entries_.empty()) status.set_latest_time_ns(entries_.back()->time_ns);
  return status;
}

void LiveInput::Follower::catch_up(Executor& executor) {
  if (received_ == input_.accepted_) return;
  std::vector<std::shared_ptr<const Entry>> fresh;
  {
    const std::scoped_lock lock(input_.mutex_);
    const auto& entries = input_.entries_;
    fresh.assign(entries.end() - std::min(input_.accepted_ - received_, std::ssize(entries)),
                 entries.end());
    received_ = input_.accepted_;
  }
  const LiveTrack& track = platform().trajectory.live;
  for (std::int64_t state = received_ - std::ssize(fresh); const auto& entry : fresh) {
    executor.write_tables(track.ring.offset + track.place_of(state++) * sizeof(double),
                          std::as_bytes(std::span(entry->numbers)));
    times_ns_.push_back(entry->time_ns);
    if (times_ns_.size() > track.depth) times_ns_.pop_front();
  }
  executor.write_tables(track.received.offset, std::as_bytes(std::span(&received_, 1)));
}

std::optional<std::int64_t> LiveInput::Follower::age_ns(std::int64_t time_ns) const {
  const auto later = std::ranges::upper_bound(times_ns_, time_ns);
  if (later != times_ns_.begin()) return time_ns - later[-1];
  // Where the ring has lost that state, the oldest one is carried backward.
  return received_ > std::ssize(times_ns_) ? std::optional(time_ns - *later) : std::nullopt;
}

}  // namespace hilsense

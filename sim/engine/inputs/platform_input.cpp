#include "sim/engine/inputs/platform_input.h"

#include <algorithm>
#include <bit>

#include "models/motion/odometer.h"
#include "sim/engine/inputs/state_frame.h"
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

PlatformInput::Entry PlatformInput::pack(const v1::State& sent, bool waits_behind) {
  std::optional<v1::State> converted;
  if (platform_.frame != StateFrame::enu) converted = in_world_frame(sent, platform_);
  const v1::State& state = converted ? *converted : sent;
  Entry entry;
  if (waits_behind) entry.own_numbers.resize(ring().shape().stride);
  StatePacker packer(platform_.trajectory.live, ring(),
                     waits_behind ? entry.own_numbers.data() : nullptr);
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

void PlatformInput::add(const Entry& entry) {
  double* numbers = ring().next();
  if (!entry.own_numbers.empty()) ring().begin_attempt();
  std::ranges::copy(entry.own_numbers, numbers);
  numbers[LiveTrack::stamp] = std::bit_cast<double>(entry.time_ns);
  if (platform_.has_odometer) add_travel(platform_.trajectory.live, ring().latest(), numbers);
  publish(entry.time_ns, !entry.has_accelerations && !platform_.has_odometer);
  const LiveTrack::History added{platform_.trajectory.live, LiveCopy::of(numbers, 0, 1, {0, 1}), 0};
  check_.add(entry.time_ns, added.vector(0, LiveTrack::position),
             added.vector(0, LiveTrack::velocity));
}

v1::LiveStatus PlatformInput::status() const {
  const auto [accepted, latest_ns] = progress();
  v1::LiveStatus status;
  status.set_platform(name());
  status.set_accepted(static_cast<std::uint64_t>(accepted));
  status.set_refused(refused_);
  if (latest_ns) status.set_latest_time_ns(*latest_ns);
  return status;
}

}  // namespace hilsense

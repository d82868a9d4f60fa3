#include "sim/engine/inputs/state_packer.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "kernels/cpu/cloned.h"
#include "sim/base/errors.h"

namespace hilsense {
namespace {

struct StateArray {
  const char* name;
  LiveTrack::Array place;
  std::size_t axes = 3;
};

constexpr std::array<StateArray, StatePacker::arrays> state_arrays{
    {{"position", LiveTrack::position},
     {"orientation", LiveTrack::orientation, 4},
     {"velocity", LiveTrack::velocity},
     {"angular_velocity", LiveTrack::angular_velocity},
     {"acceleration", LiveTrack::acceleration},
     {"angular_acceleration", LiveTrack::angular_acceleration}}};
constexpr std::size_t required_arrays = 4;

/// Negative for a NaN, or for a number so large that its products could overflow.
std::int64_t headroom_of(double value) {
  return std::bit_cast<std::int64_t>(1e12) - (std::bit_cast<std::int64_t>(value) & INT64_MAX);
}

/// Without a branch, so that it is vectorised.
HILSENSE_CLONED bool are_usable(std::span<const double> numbers) {
  std::array<std::int64_t, 8> signs{};
  for (; numbers.size() >= signs.size(); numbers = numbers.subspan(signs.size())) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) signs[i] |= headroom_of(numbers[i]);
  }
  for (const double value : numbers) signs[0] |= headroom_of(value);
  return std::ranges::min(signs) >= 0;
}

/// Rounding is forgiven, as from single precision or a few printed digits.
void normalise(double* xyzw, std::size_t member) {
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

StatePacker::StatePacker(const LiveTrack& track, LiveRing& ring, double* elsewhere)
    : track_(track),
      ring_(elsewhere == nullptr ? &ring : nullptr),
      numbers_(elsewhere == nullptr ? ring.next() : elsewhere) {
  if (ring_ != nullptr) ring_->begin_attempt();
}

std::span<double> StatePacker::room(std::size_t array, std::size_t count) {
  const StateArray& own = state_arrays.at(array);
  if (count != track_.members * own.axes) {
    throw InputError(fmt::format("'{}' has {} numbers, and {} member(s) need {}", own.name, count,
                                 track_.members, track_.members * own.axes));
  }
  has_.at(array) = true;
  return {numbers_ + track_.start_of(own.place), count};
}

void StatePacker::check(std::size_t array, std::span<double> numbers) const {
  const StateArray& own = state_arrays.at(array);
  if (!are_usable(numbers)) {
    const auto bad =
        std::ranges::find_if(numbers, [](double value) { return headroom_of(value) < 0; });
    throw InputError(fmt::format("'{}' holds {} for member {}, and takes numbers up to 1e12",
                                 own.name, *bad, (bad - numbers.begin()) / own.axes));
  }
  for (std::size_t i = 0; own.place == LiveTrack::orientation && i < track_.members; ++i)
    normalise(&numbers[4 * i], i);
  if (ring_ != nullptr) ring_->note_progress(numbers.data() + numbers.size() - numbers_);
}

bool StatePacker::finish() {
  for (std::size_t array = 0; array < required_arrays; ++array) {
    if (!has_.at(array)) room(array, 0);
  }
  numbers_[LiveTrack::has_acceleration] = has_.at(required_arrays) ? 1 : 0;
  numbers_[LiveTrack::has_angular_acceleration] = has_.at(required_arrays + 1) ? 1 : 0;
  return has_.at(required_arrays) || has_.at(required_arrays + 1);
}

}  // namespace hilsense

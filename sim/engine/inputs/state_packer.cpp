#include "sim/engine/inputs/state_packer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/format.h>

#include "kernels/cpu/cloned.h"
#include "kernels/host/streaming_store.h"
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

/// The check costs nothing while the copy waits for the sender's core. `from` may be unaligned.
bool copy_if_usable(const char* from, std::span<double> to) {
  constexpr std::size_t line = 8;
  constexpr std::size_t bytes_ahead = 2048;
  std::int64_t signs = 0;
  const auto copy = [&](double& place) {
    double value = 0;
    std::memcpy(&value, from, sizeof value);
    from += sizeof value;
    signs |= headroom_of(value);
    stream_to(place, value);
  };
  for (; to.size() >= line; to = to.subspan(line)) {
    __builtin_prefetch(from + bytes_ahead, 0, 2);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < line; ++i) copy(to[i]);
  }
  std::ranges::for_each(to, copy);
  finish_streaming();
  return signs >= 0;
}

/// Takes numbers from the stream's present block, and says how many: none if it ends or any is bad.
std::size_t read_block(google::protobuf::io::CodedInputStream& in, std::span<double> to) {
  const void* block = nullptr;
  int bytes = 0;
  if (!in.GetDirectBufferPointer(&block, &bytes)) return 0;
  const std::size_t count = std::min(bytes / sizeof(double), to.size());
  if (count == 0)  // a number lies across two blocks
    return in.ReadRaw(to.data(), sizeof(double)) && headroom_of(to[0]) >= 0 ? 1 : 0;
  if (!copy_if_usable(static_cast<const char*>(block), to.first(count))) return 0;
  in.Skip(static_cast<int>(count * sizeof(double)));
  return count;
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

bool StatePacker::read(std::size_t array, std::size_t count,
                       google::protobuf::io::CodedInputStream& in) {
  std::span<double> rest = room(array, count);
  if (state_arrays.at(array).place == LiveTrack::orientation) {  // normalising needs the cache
    if (!in.ReadRaw(rest.data(), static_cast<int>(rest.size_bytes()))) return false;
    check(array, rest);
    return true;
  }
  while (!rest.empty()) {
    const std::size_t taken = read_block(in, rest);
    if (taken == 0) return false;
    rest = rest.subspan(taken);
    if (ring_ != nullptr) ring_->note_progress(rest.data() - numbers_);
  }
  return true;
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

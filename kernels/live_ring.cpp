#include "kernels/live_ring.h"

#include <algorithm>

namespace hilsense {
namespace {

constexpr std::size_t page_bytes = 4096;

/// A GPU fetches pairs of numbers.
std::uint32_t even(std::int64_t numbers) {
  return static_cast<std::uint32_t>(numbers + numbers % 2);
}

}  // namespace

LiveRing::LiveRing(const LiveTrack& track, bool has_travel)
    : shape_{track, even(track.start_of(has_travel ? LiveTrack::end_of_travel : LiveTrack::travel)),
             even(track.start_of(LiveTrack::acceleration))},
      bytes_((slots_offset + shape_.bytes() + page_bytes - 1) / page_bytes * page_bytes),
      memory_(static_cast<std::byte*>(std::aligned_alloc(page_bytes, bytes_)), std::free) {
  if (!memory_) throw std::bad_alloc();
  std::ranges::fill(pages(), std::byte{});
}

const double* LiveRing::latest() const {
  const auto count = static_cast<std::int64_t>(published() / 2);
  return count > 0 ? slot_of(count - 1) : nullptr;
}

void LiveRing::publish(bool is_short) {
  const std::scoped_lock lock(mutex_);
  published() = (published() + 2) | (is_short ? 0 : 1);
}

void LiveRing::update(LiveCopy& copy, double* numbers) const {
  if (static_cast<std::int64_t>(published() / 2) == copy.states.count) return;
  const std::scoped_lock lock(mutex_);
  const auto count = static_cast<std::int64_t>(published() / 2);
  const std::int64_t oldest = std::max<std::int64_t>(count - shape_.track.depth, 0);
  for (std::int64_t state = std::max(oldest, copy.states.count); state < count; ++state) {
    std::copy_n(slot_of(state), shape_.numbers_in_use(published()),
                numbers + (slot_of(state) - slot_of(0)));
  }
  copy = LiveCopy::of(numbers, shape_.stride, shape_.track.slots(), {oldest, count});
}

}  // namespace hilsense

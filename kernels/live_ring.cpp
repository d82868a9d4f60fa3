#include "kernels/live_ring.h"

#include <algorithm>

namespace hilsense {
namespace {

constexpr std::size_t page_bytes = 4096;

/// A GPU fetches pairs of numbers, and a fleet's fastest in whole cache lines.
std::uint32_t rounded(std::int64_t numbers) {
  const std::int64_t unit = numbers >= LiveRing::large_numbers ? 16 : 2;
  return static_cast<std::uint32_t>((numbers + unit - 1) / unit * unit);
}

}  // namespace

LiveRing::Shape LiveRing::Shape::of(const LiveTrack& track, bool has_travel) {
  return {track, rounded(track.start_of(has_travel ? LiveTrack::end_of_travel : LiveTrack::travel)),
          rounded(track.start_of(LiveTrack::acceleration))};
}

LiveRing::LiveRing(const LiveTrack& track, bool has_travel)
    : shape_(Shape::of(track, has_travel)),
      bytes_((slots_offset + shape_.bytes() + page_bytes - 1) / page_bytes * page_bytes),
      memory_(static_cast<std::byte*>(std::aligned_alloc(page_bytes, bytes_)), std::free) {
  if (!memory_) throw std::bad_alloc();
  std::ranges::fill(pages(), std::byte{});
}

const double* LiveRing::latest() const {
  const std::int64_t count = published().count();
  return count > 0 ? slot_of(count - 1) : nullptr;
}

void LiveRing::begin_attempt() { word(1) = attempt_ += 1ULL << attempt_shift; }

void LiveRing::note_progress(std::int64_t numbers) { word(1) = attempt_ | numbers; }

void LiveRing::publish(bool is_short) {
  const std::scoped_lock lock(mutex_);
  word(0) =
      attempt_ | 2 * (published().count() + 1) | (is_short && !published().has_long() ? 0 : 1);
}

void LiveRing::update(LiveCopy& copy, double* numbers) const {
  if (published().count() == copy.states.count) return;
  const std::scoped_lock lock(mutex_);
  const std::int64_t count = published().count();
  const std::int64_t oldest = std::max<std::int64_t>(count - shape_.track.depth, 0);
  for (std::int64_t state = std::max(oldest, copy.states.count); state < count; ++state) {
    std::copy_n(slot_of(state), shape_.numbers_in_use(published()),
                numbers + (slot_of(state) - slot_of(0)));
  }
  copy = LiveCopy::of(numbers, shape_.stride, shape_.track.slots(), {oldest, count});
}

}  // namespace hilsense

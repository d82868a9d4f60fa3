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

LiveRing::Shape LiveRing::Shape::of(std::uint32_t number, std::uint32_t depth, std::int64_t numbers,
                                    std::int64_t short_numbers) {
  return {number, depth, rounded(numbers), rounded(short_numbers)};
}

LiveRing::LiveRing(const Shape& shape)
    : shape_(shape),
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
  const std::int64_t oldest = std::max<std::int64_t>(count - shape_.depth, 0);
  for (std::int64_t state = std::max(oldest, copy.states.count); state < count; ++state) {
    std::copy_n(slot_of(state), shape_.numbers_in_use(published()),
                numbers + (slot_of(state) - slot_of(0)));
  }
  copy = LiveCopy::of(numbers, shape_.stride, shape_.slots(), {oldest, count});
}

LiveView::LiveView(std::vector<LiveRing*> rings, std::size_t inputs)
    : rings_(std::move(rings)), copies_(inputs) {
  for (const LiveRing* ring : rings_) numbers_.emplace_back(ring->shape().bytes() / sizeof(double));
}

void LiveView::catch_up() {
  for (std::size_t i = 0; i < rings_.size(); ++i)
    rings_[i]->update(copies_[rings_[i]->shape().number], numbers_[i].data());
}

}  // namespace hilsense

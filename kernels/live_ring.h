#pragma once

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <span>

#include "models/motion/live.h"

namespace hilsense {

/// A live platform's latest states in host memory, which one thread writes. Each executor keeps a
/// copy, so that its states stand still while it computes; a GPU's gate fetches them by itself.
class LiveRing {
 public:
  /// What lies where. States are in the same slots in every copy.
  struct Shape {
    LiveTrack track;
    std::uint32_t stride;         // numbers in a slot
    std::uint32_t short_numbers;  // without accelerations or travel

    /// `published` is twice the number of states, plus one once any of them was not short.
    HILSENSE_HD std::uint32_t numbers_in_use(std::uint64_t published) const {
      return published % 2 == 0 ? short_numbers : stride;
    }
    std::size_t bytes() const { return sizeof(double) * stride * track.slots(); }
  };

  LiveRing(const LiveTrack& track, bool has_travel);

  const Shape& shape() const { return shape_; }

  // For the writer

  /// No reader uses it until it is published.
  double* next() { return slot_of(static_cast<std::int64_t>(published() / 2)); }
  /// Null before the first.
  const double* latest() const;
  void publish(bool is_short);

  // For executors

  /// Copies the states that `copy` lacks into `numbers`, which are its own.
  void update(LiveCopy& copy, double* numbers) const;
  /// Whole pages: the word `published`, and from `slots_offset` the slots.
  std::span<std::byte> pages() const { return {memory_.get(), bytes_}; }
  static constexpr std::size_t slots_offset = 128;

  /// Gives the pin that the pages already have, or else the one that `make` makes.
  template <class Make>
  std::shared_ptr<void> pin(Make make) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void> held = pin_.lock();
    if (!held) pin_ = held = make(pages());
    return held;
  }

 private:
  std::atomic_ref<std::uint64_t> published() const {
    return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(memory_.get()));
  }
  double* slot_of(std::int64_t state) const {
    return reinterpret_cast<double*>(memory_.get() + slots_offset) +
           state % shape_.track.slots() * shape_.stride;
  }

  Shape shape_;
  std::size_t bytes_;
  std::unique_ptr<std::byte, void (*)(void*)> memory_;
  mutable std::mutex mutex_;
  std::weak_ptr<void> pin_;
};

}  // namespace hilsense

#pragma once

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "models/core/live_copy.h"

namespace hilsense {

/// A live input's latest states in host memory, which one thread writes. Each executor keeps a
/// copy, so that its states stand still while it computes; a GPU's gate fetches them by itself.
class LiveRing {
 public:
  /// Each try at writing a state has a number, since one that is refused leaves its slot to the
  /// next.
  static constexpr int attempt_shift = 40;

  /// A state of at least so many is worth fetching in parts.
  static constexpr std::uint32_t large_numbers = 512;

  /// One word, so that a GPU reads it whole.
  struct Published {
    std::uint64_t word;

    HILSENSE_HD std::int64_t count() const {
      return static_cast<std::int64_t>(word % (1ULL << attempt_shift) / 2);
    }
    /// Whether any state so far was longer than `short_numbers`.
    HILSENSE_HD bool has_long() const { return word % 2 != 0; }
    /// That made the latest.
    HILSENSE_HD std::uint32_t attempt() const { return word >> attempt_shift; }
  };

  /// How many numbers of the next state are in place.
  struct Progress {
    std::uint64_t word;

    HILSENSE_HD std::uint32_t numbers() const { return static_cast<std::uint32_t>(word); }
    HILSENSE_HD std::uint32_t attempt() const { return word >> attempt_shift; }
  };

  /// What lies where. States are in the same slots in every copy.
  struct Shape {
    std::uint32_t number;         // among the live inputs
    std::uint32_t depth;          // the states that a sample can use
    std::uint32_t stride;         // numbers in a slot
    std::uint32_t short_numbers;  // of a state without its optional arrays

    /// Rounds the sizes up to what a GPU fetches fastest.
    static Shape of(std::uint32_t number, std::uint32_t depth, std::int64_t numbers,
                    std::int64_t short_numbers);

    /// The spare ones take new states while old ones are being copied.
    HILSENSE_HD std::uint32_t slots() const { return depth + 2 + depth / 64; }
    HILSENSE_HD std::uint32_t numbers_in_use(Published published) const {
      return published.has_long() ? stride : short_numbers;
    }
    std::size_t bytes() const { return sizeof(double) * stride * slots(); }
  };

  explicit LiveRing(const Shape& shape);

  const Shape& shape() const { return shape_; }

  // For the writer

  /// No reader uses it until it is published.
  double* next() { return slot_of(published().count()); }
  /// Call it before `next` is written from its start, and then as its numbers are put in place.
  void begin_attempt();
  void note_progress(std::int64_t numbers);
  /// Null before the first.
  const double* latest() const;
  void publish(bool is_short);

  // For executors

  /// Copies the states that `copy` lacks into `numbers`, which are its own.
  void update(LiveCopy& copy, double* numbers) const;
  /// Whole pages: the words Published and Progress, and from `slots_offset` the slots.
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
  std::atomic_ref<std::uint64_t> word(std::size_t index) const {
    return std::atomic_ref(reinterpret_cast<std::uint64_t*>(memory_.get())[index]);
  }
  Published published() const { return {word(0)}; }
  double* slot_of(std::int64_t state) const {
    return reinterpret_cast<double*>(memory_.get() + slots_offset) +
           state % shape_.slots() * shape_.stride;
  }

  Shape shape_;
  std::uint64_t attempt_ = 0;  // shifted
  std::size_t bytes_;
  std::unique_ptr<std::byte, void (*)(void*)> memory_;
  mutable std::mutex mutex_;
  std::weak_ptr<void> pin_;
};

/// One host thread's copies of some rings, as `Tables::live` holds them.
class LiveView {
 public:
  /// `inputs` is more than any ring's number. The rings must outlive it.
  LiveView(std::vector<LiveRing*> rings, std::size_t inputs);

  void catch_up();
  /// Null if it has no rings.
  const LiveCopy* copies() const { return rings_.empty() ? nullptr : copies_.data(); }
  LiveStates states_of(std::size_t ring) const {
    return copies_[rings_[ring]->shape().number].states;
  }

 private:
  std::vector<LiveRing*> rings_;
  std::vector<LiveCopy> copies_;
  std::vector<std::vector<double>> numbers_;
};

}  // namespace hilsense

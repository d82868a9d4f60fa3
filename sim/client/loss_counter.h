#pragma once

#include <cstdint>
#include <optional>

namespace hilsense {

/// Counts the gaps in one topic's sequence numbers.
class LossCounter {
 public:
  /// It counts from the first frame that arrives.
  LossCounter() = default;
  /// For a subscriber that came before time zero, and so is owed every frame.
  static LossCounter from_zero() {
    LossCounter counter;
    counter.next_ = 0;
    return counter;
  }

  /// Gives how many were lost just before that frame.
  std::uint64_t add(std::uint64_t sequence) {
    if (!next_) first_ = sequence;
    const std::uint64_t skipped = end_at(sequence);
    ++received_;
    next_ = sequence + 1;
    return skipped;
  }

  /// The publisher has sent that many frames. Gives how many more that shows to be lost.
  std::uint64_t end_at(std::uint64_t sent) {
    if (!next_ || sent <= *next_) return 0;
    const std::uint64_t skipped = sent - *next_;
    lost_ += skipped;
    next_ = sent;
    return skipped;
  }

  /// The sequence number from which it counts.
  std::uint64_t first() const { return first_; }
  std::uint64_t received() const { return received_; }
  std::uint64_t lost() const { return lost_; }

 private:
  std::optional<std::uint64_t> next_;
  std::uint64_t first_ = 0;
  std::uint64_t received_ = 0;
  std::uint64_t lost_ = 0;
};

}  // namespace hilsense

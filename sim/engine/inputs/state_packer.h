#pragma once

#include <array>
#include <span>

#include "models/motion/live.h"

namespace hilsense {

/// Lays out a State's arrays as a LiveTrack reads them, and checks them there. An array is known by
/// its place in the message, from `position` on. All throw InputError with what is wrong.
class StatePacker {
 public:
  static constexpr std::size_t arrays = 6;

  StatePacker(const LiveTrack& track, double* numbers) : track_(track), numbers_(numbers) {}

  /// Where the array goes, if it has the right `count` of numbers. Fill it, and call `check`.
  std::span<double> room(std::size_t array, std::size_t count);
  void check(std::size_t array, std::span<double> numbers) const;
  bool has(std::size_t array) const { return has_.at(array); }
  /// Says whether it has any accelerations.
  bool finish();

 private:
  const LiveTrack& track_;
  double* numbers_;
  std::array<bool, arrays> has_{};
};

}  // namespace hilsense

#pragma once

#include <array>
#include <span>

#include <google/protobuf/io/coded_stream.h>

#include "kernels/live_ring.h"
#include "models/motion/live.h"

namespace hilsense {

/// Lays out a State's arrays as a LiveTrack reads them, and checks them there. An array is known by
/// its place in the message, from `position` on. All throw InputError with what is wrong.
class StatePacker {
 public:
  static constexpr std::size_t arrays = 6;

  /// Into the ring's next slot, or else into `elsewhere`.
  StatePacker(const LiveTrack& track, LiveRing& ring, double* elsewhere = nullptr);

  /// Where the array goes, if it has the right `count` of numbers. Fill it, and call `check`. Take
  /// the arrays in order.
  std::span<double> room(std::size_t array, std::size_t count);
  void check(std::size_t array, std::span<double> numbers) const;
  /// Fills and checks a large array in one pass. It may give false where those two would throw.
  bool read(std::size_t array, std::size_t count, google::protobuf::io::CodedInputStream& in);
  /// Says whether it has any accelerations.
  bool finish();

 private:
  const LiveTrack& track_;
  LiveRing* ring_;  // if it writes there
  double* numbers_;
  std::array<bool, arrays> has_{};
};

}  // namespace hilsense

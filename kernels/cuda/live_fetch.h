// What the gate needs to fetch live states from the host's rings.
#pragma once

#include "kernels/live_ring.h"

namespace hilsense::cuda {

struct LiveSource {
  LiveRing::Shape shape;
  const std::byte* pages;  // the host's
  std::byte* numbers;      // the device's
  LiveCopy* copy;
  bool has_helpers;
  LiveStates states{};         // that the device has whole
  LiveRing::Progress begun{};  // what it has of the next

  /// States that are being copied, in chunks that any warp may claim.
  struct alignas(16) Errand {
    std::uint32_t first_slot;
    std::uint32_t states;
    std::uint32_t first_pair;  // of numbers, in each
    std::uint32_t pairs;
  };
  Errand errand{};
  int unclaimed_chunks = 0;
  int copied_chunks = 0;
  std::uint64_t opened_gate = 0;  // the number of the last one that is done with it
};

/// The first warps watch the sources. Each further one helps to copy the large states of one.
struct LiveFetch {
  LiveSource* sources = nullptr;
  std::uint32_t source_count = 0;
  std::uint32_t watchers = 1;
  const std::uint32_t* helped = nullptr;
  std::uint32_t helpers = 0;
  std::uint64_t gate = 0;         // its number
  LiveStates* reports = nullptr;  // on the host, for each source
};

}  // namespace hilsense::cuda

#pragma once

#include <cstdint>

#include "kernels/program.h"

namespace hilsense::cuda {

/// A job and its place in a launch, which has one thread for each instance.
struct PlacedJob {
  Job job;
  std::uint32_t first_thread = 0;
};

/// A window's jobs for one model. Those of a ray model have one frame each.
struct Batch {
  std::uint32_t model_index = 0;
  const PlacedJob* jobs = nullptr;  // on the device
  std::uint32_t job_count = 0;
  std::uint32_t threads = 0;
  std::uint32_t most_snapshots = 0;  // in any of a ray model's frames
  std::uint32_t most_tiles = 0;
  std::uint32_t most_chunks = 0;
};
// Each thread is a long serial loop, so small blocks spread a few thousand over the whole chip.
inline constexpr unsigned threads_per_block = 64;

}  // namespace hilsense::cuda

#pragma once

#include <array>
#include <cstdint>

#include "kernels/runner.h"

namespace hilsense::cuda {

/// A job and its place in a launch.
struct PlacedJob {
  Job job;
  std::uint32_t first_thread = 0;
  std::uint32_t width = 1;  // threads for each instance, which take successive samples
};

/// A pass's jobs for one model. Those of a ray model have one frame each.
struct Batch {
  static constexpr std::uint32_t few = 8;

  std::uint32_t model_index = 0;
  std::uint32_t job_count = 0;
  std::uint32_t threads = 0;
  std::uint32_t most_tiles = 0;  // in any of a ray model's frames
  std::uint32_t most_metered_tiles = 0;
  bool is_metering = false;  // whether this launch traces those alone
  bool has_detail = false;
  std::uint32_t most_chunks = 0;
  std::uint32_t most_poses = 0;
  std::uint32_t moving_bodies = 0;
  std::uint32_t warps_per_tile = 1;
  const PlacedJob* many_jobs = nullptr;   // on the device
  std::array<PlacedJob, few> few_jobs{};  // which need no copy of their own

  HILSENSE_HD const PlacedJob& operator[](std::uint32_t index) const {
    return job_count > few ? many_jobs[index] : few_jobs[index];
  }
};

inline constexpr unsigned threads_per_block = usual_threads_per_block;
/// About as many as a large GPU holds at once.
inline constexpr std::uint64_t filling_threads = 16'384;
/// A larger state stays on one thread.
inline constexpr std::size_t largest_shared_state_bytes = 256;

}  // namespace hilsense::cuda

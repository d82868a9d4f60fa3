#pragma once

#include <cuda_runtime_api.h>

#include "kernels/program.h"
#include "kernels/rays/tree.h"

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

void launch_batch(const Memory& memory, const Batch& batch, const Forest& forest,
                  cudaStream_t stream);

/// Loads every model's kernel now: a lazy first launch would wait behind a sleeping gate.
cudaError_t load_model_kernels();

}  // namespace hilsense::cuda

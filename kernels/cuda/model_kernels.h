#pragma once

#include <cuda_runtime_api.h>

#include "kernels/program.h"

namespace hilsense::cuda {

/// A job and its place in a launch, which has one thread for each instance.
struct PlacedJob {
  Job job;
  std::uint32_t first_thread = 0;
};

/// A window's jobs for one model.
struct Batch {
  std::uint32_t model_index = 0;
  const PlacedJob* jobs = nullptr;  // on the device
  std::uint32_t job_count = 0;
  std::uint32_t threads = 0;
};

void launch_batch(const Memory& memory, const Batch& batch, cudaStream_t stream);

/// Loads every model's kernel now: a lazy first launch would wait behind a sleeping gate.
cudaError_t load_model_kernels();

}  // namespace hilsense::cuda

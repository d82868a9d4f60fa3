// The kernel of every model without cells, a user's own included.
#pragma once
#include "kernels/cuda/batch.h"
#include "kernels/run_instance.h"

namespace hilsense::cuda {

inline __device__ const PlacedJob& job_of_thread(const Batch& batch, std::uint32_t thread) {
  std::uint32_t low = 0;
  std::uint32_t high = batch.job_count;
  while (high - low > 1) {
    const std::uint32_t middle = (low + high) / 2;
    (batch.jobs[middle].first_thread <= thread ? low : high) = middle;
  }
  return batch.jobs[low];
}

template <SensorModel Model, class Tracer>
__global__ void __launch_bounds__(threads_per_block, 1)
    run_batch(const __grid_constant__ Memory memory, Batch batch, Tracer tracer) {
  const std::uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= batch.threads) return;
  const PlacedJob placed = job_of_thread(batch, thread);
  run_instance<Model>(memory, placed.job, thread - placed.first_thread, tracer);
}

}  // namespace hilsense::cuda

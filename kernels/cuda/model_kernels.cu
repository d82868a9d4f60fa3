#include "kernels/cuda/handles.h"
#include "kernels/cuda/model_kernels.h"
#include "kernels/run_instance.h"
#include "models/all.h"

namespace hilsense::cuda {
namespace {

// Each thread is a long serial loop, so small blocks spread a few thousand over the whole chip.
constexpr unsigned threads_per_block = 64;

__device__ const PlacedJob& job_of_thread(const Batch& batch, std::uint32_t thread) {
  std::uint32_t low = 0;
  std::uint32_t high = batch.job_count;
  while (high - low > 1) {
    const std::uint32_t middle = (low + high) / 2;
    (batch.jobs[middle].first_thread <= thread ? low : high) = middle;
  }
  return batch.jobs[low];
}

template <class Model>
__global__ void __launch_bounds__(threads_per_block) run_batch(Memory memory, Batch batch) {
  const std::uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= batch.threads) return;
  const PlacedJob placed = job_of_thread(batch, thread);
  run_instance<Model>(memory, placed.job, thread - placed.first_thread);
}

template <class... Models>
constexpr auto kernels_for(ModelList<Models...>) {
  return std::array{&run_batch<Models>...};
}

const auto kernels = kernels_for(AllModels{});

}  // namespace

void launch_batch(const Memory& memory, const Batch& batch, cudaStream_t stream) {
  const unsigned blocks = (batch.threads + threads_per_block - 1) / threads_per_block;
  kernels[batch.model_index]<<<blocks, threads_per_block, 0, stream>>>(memory, batch);
  check(cudaGetLastError(), "launch a model");
}

cudaError_t load_model_kernels() {
  for (const auto kernel : kernels) {
    cudaFuncAttributes attributes;
    const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
    if (status != cudaSuccess) return status;
  }
  return cudaSuccess;
}

}  // namespace hilsense::cuda

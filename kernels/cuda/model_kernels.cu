#include "kernels/cuda/frame_kernels.h"
#include "kernels/cuda/handles.h"
#include "kernels/cuda/model_kernels.h"
#include "kernels/rays/run_frame.h"
#include "kernels/rays/traversal.h"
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

template <SensorModel Model>
__global__ void __launch_bounds__(threads_per_block, 1)
    run_batch(const __grid_constant__ Memory memory, Batch batch, Forest forest) {
  const std::uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= batch.threads) return;
  const PlacedJob placed = job_of_thread(batch, thread);
  run_instance<Model>(memory, placed.job, thread - placed.first_thread, TreeTracer{forest});
}

/// One warp for each tile; blockIdx.y is the frame.
template <RayModel Model>
__global__ void __launch_bounds__(threads_per_block)
    run_frames(const __grid_constant__ Memory memory, Batch batch, Forest forest) {
  const RayFrame frame{memory, batch.jobs[blockIdx.y].job};
  const std::uint32_t tile = (blockIdx.x * blockDim.x + threadIdx.x) / lanes::count;
  if (tile < frame.program().rays.layout.tiles()) run_tile<Model>(frame, tile, TreeTracer{forest});
}

template <class Model>
constexpr auto kernel_for() {
  if constexpr (RayModel<Model>) {
    return &run_frames<Model>;
  } else {
    return &run_batch<Model>;
  }
}

template <class... Models>
constexpr auto kernels_for(ModelList<Models...>) {
  return std::array{kernel_for<Models>()...};
}

const auto kernels = kernels_for(AllModels{});

}  // namespace

void launch_batch(const Memory& memory, const Batch& batch, const Forest& forest,
                  cudaStream_t stream) {
  const bool has_rays = batch.most_tiles > 0;
  const unsigned threads = has_rays ? batch.most_tiles * lanes::count : batch.threads;
  const dim3 grid((threads + threads_per_block - 1) / threads_per_block,
                  has_rays ? batch.job_count : 1);
  if (has_rays) launch_snapshots(memory, batch, stream);
  kernels[batch.model_index]<<<grid, threads_per_block, 0, stream>>>(memory, batch, forest);
  check(cudaGetLastError(), "launch a model");
  launch_compaction(memory, batch, stream);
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

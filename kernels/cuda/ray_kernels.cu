#include "kernels/cuda/batch_kernel.cuh"
#include "kernels/cuda/model_kernels.h"
#include "kernels/rays/run_frame.h"
#include "kernels/rays/traversal.h"
#include "kernels/runner.h"
#include "models/all.h"

namespace hilsense {
namespace {

constexpr unsigned resident_blocks =
    14;  // 72 registers: fewer spill too much, and more idle the GPU

/// As a rule, one warp for each tile; blockIdx.y is the frame.
template <RayModel Model>
__global__ void __launch_bounds__(cuda::threads_per_block, resident_blocks)
    run_frames(const __grid_constant__ Memory memory, const __grid_constant__ cuda::Batch batch,
               BvhTracer tracer) {
  const RayFrame frame{memory, batch[blockIdx.y].job};
  const std::uint32_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / lanes::count;
  const int shift = lanes::highest_of(batch.warps_per_tile);
  const std::uint32_t width = lanes::count >> shift;
  const std::uint32_t own_lanes = ~0U >> (lanes::count - width)
                                             << (warp & (batch.warps_per_tile - 1)) * width;
  if (warp >> shift < frame.tiles()) run_tile<Model>(frame, warp >> shift, tracer, own_lanes);
}

}  // namespace

std::vector<const void*> built_in_kernels() {
  std::vector<const void*> kernels = cuda::scalar_kernels();
  AllModels::for_each([&]<class Model>(std::type_identity<Model>) {
    const void*& kernel = kernels[AllModels::index_of<Model>()];
    if constexpr (RayModel<Model>) {
      kernel = reinterpret_cast<const void*>(&run_frames<Model>);
    } else if constexpr (Spills<Model>) {
      kernel = reinterpret_cast<const void*>(&cuda::run_batch<Model, BvhTracer>);
    }
  });
  return kernels;
}

}  // namespace hilsense

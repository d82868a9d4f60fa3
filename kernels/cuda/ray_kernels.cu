#include "kernels/cuda/batch_kernel.cuh"
#include "kernels/cuda/model_kernels.h"
#include "kernels/rays/run_frame.h"
#include "kernels/rays/traversal.h"
#include "kernels/runner.h"
#include "models/all.h"

namespace hilsense {
namespace {

/// One warp for each tile; blockIdx.y is the frame.
template <RayModel Model, int B>
__global__ void __launch_bounds__(cuda::threads_per_block, B)
    run_frames(const __grid_constant__ Memory memory, const __grid_constant__ cuda::Batch batch,
               BvhTracer tracer) {
  const RayFrame frame{memory, batch[blockIdx.y].job};
  const std::uint32_t tile = (blockIdx.x * blockDim.x + threadIdx.x) / lanes::count;
  if (tile < frame.tiles()) run_tile<Model>(frame, tile, tracer);
}

}  // namespace

std::vector<const void*> built_in_kernels() {
  std::vector<const void*> kernels = cuda::scalar_kernels();
  AllModels::for_each([&]<class Model>(std::type_identity<Model>) {
    const void*& kernel = kernels[AllModels::index_of<Model>()];
    if constexpr (RayModel<Model>) {
      const int b = getenv("X_B") ? atoi(getenv("X_B")) : 12;
      kernel = reinterpret_cast<const void*>(b == 8    ? &run_frames<Model, 8>
                                             : b == 10 ? &run_frames<Model, 10>
                                             : b == 12 ? &run_frames<Model, 12>
                                                       : &run_frames<Model, 16>);
    } else if constexpr (Traces<Model>) {
      kernel = reinterpret_cast<const void*>(&cuda::run_batch<Model, BvhTracer>);
    }
  });
  return kernels;
}

}  // namespace hilsense

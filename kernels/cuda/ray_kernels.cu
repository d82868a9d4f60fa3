#include "kernels/cuda/model_kernels.h"
#include "kernels/rays/run_frame.h"
#include "kernels/rays/traversal.h"
#include "kernels/runner.h"
#include "models/all.h"

namespace hilsense {
namespace {

/// One warp for each tile; blockIdx.y is the frame.
template <RayModel Model>
__global__ void __launch_bounds__(cuda::threads_per_block)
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
    if constexpr (RayModel<Model>)
      kernels[AllModels::index_of<Model>()] = reinterpret_cast<const void*>(&run_frames<Model>);
  });
  return kernels;
}

}  // namespace hilsense

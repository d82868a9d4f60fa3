#include "kernels/cuda/batch_kernel.cuh"
#include "kernels/cuda/model_kernels.h"
#include "kernels/rays/run_frame.h"
#include "kernels/rays/traversal.h"
#include "kernels/runner.h"
#include "models/all.h"

namespace hilsense {
namespace {

template <class Model>
constexpr unsigned block_threads =
    AveragesPaths<Model> ? path_threads_per_block : usual_threads_per_block;
/// They set the registers, 96 or 72: fewer spill too much, and more idle the GPU.
template <class Model>
constexpr unsigned resident_blocks = AveragesPaths<Model> ? 5 : 14;

/// As a rule, one warp for each tile; blockIdx.y is the frame.
template <RayModel Model, class Tracer>
__global__ void __launch_bounds__(block_threads<Model>, resident_blocks<Model>)
    run_frames(const __grid_constant__ Memory memory, const __grid_constant__ cuda::Batch batch,
               Tracer tracer) {
  const RayFrame frame{memory, batch[blockIdx.y].job};
  const std::uint32_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / lanes::count;
  const int shift = lanes::highest_of(batch.warps_per_tile);
  const std::uint32_t width = lanes::count >> shift;
  const std::uint32_t own_lanes = ~0U >> (lanes::count - width)
                                             << (warp & (batch.warps_per_tile - 1)) * width;
  const bool is_metering = AveragesPaths<Model> && batch.is_metering;
  if (warp >> shift < (is_metering ? frame.work().metered_tiles() : frame.tiles()))
    run_tile<Model>(frame, (is_metering ? frame.tiles() : 0) + (warp >> shift), tracer, own_lanes);
}

}  // namespace

std::vector<const void*> built_in_kernels(bool for_detail) {
  std::vector<const void*> kernels = cuda::scalar_kernels();
  AllModels::for_each([&]<class Model>(std::type_identity<Model>) {
    const void*& kernel = kernels[AllModels::index_of<Model>()];
    if constexpr (RayModel<Model>) {
      kernel = for_detail ? reinterpret_cast<const void*>(&run_frames<Model, BvhTracer>)
                          : reinterpret_cast<const void*>(&run_frames<Model, PlainTracer>);
    } else if constexpr (Spills<Model>) {
      kernel = reinterpret_cast<const void*>(&cuda::run_batch<Model, BvhTracer>);
    }
  });
  return kernels;
}

}  // namespace hilsense

#include "kernels/cuda/model_kernels.h"

#include "kernels/cuda/delivery_kernel.h"
#include "kernels/cuda/edit_kernels.h"
#include "kernels/cuda/frame_kernels.h"
#include "kernels/cuda/trace_range.h"
#include "kernels/runner.h"

namespace hilsense::cuda {

void launch_batch(const Memory& memory, const Batch& batch, const Bvh& bvh,
                  const Launcher& launch) {
  const Runner& runner = runners()[batch.model_index];
  if (runner.kernel == nullptr)
    throw std::runtime_error("a model was compiled without nvcc, and so needs --backend cpu");
  const TraceRange range(runner.name);
  const bool has_rays = batch.most_tiles > 0;
  const unsigned threads =
      has_rays ? batch.most_tiles * batch.warps_per_tile * lanes::count : batch.threads;
  const void* kernel = batch.has_detail ? runner.kernel_for_detail : runner.kernel;
  if (has_rays) launch_posing(memory, batch, launch.hurried());
  if (batch.most_metered_tiles > 0) {
    Batch metering = batch;
    metering.is_metering = true;
    launch("meter the light", kernel,
           {blocks_for(std::uint64_t{batch.most_metered_tiles} * lanes::count,
                       runner.threads_per_block),
            batch.job_count},
           runner.threads_per_block, memory, metering, bvh);
    launch_exposure(memory, batch, launch.hurried());
  }
  // A tracer holds nothing but the BVH.
  launch("launch a model", kernel,
         {blocks_for(threads, runner.threads_per_block), has_rays ? batch.job_count : 1},
         runner.threads_per_block, memory, batch, bvh);
  launch_compaction(memory, batch, launch.hurried());
}

LoadedKernels load_kernels() {
  constexpr int hopper = 90;
  std::vector<const void*> kernels = frame_kernels();
  for (const void* kernel : edit_kernels()) kernels.push_back(kernel);
  kernels.push_back(delivery_kernel());
  for (const Runner& runner : runners()) {
    if (runner.kernel != nullptr) kernels.push_back(runner.kernel);
    if (runner.kernel_for_detail != nullptr) kernels.push_back(runner.kernel_for_detail);
  }
  LoadedKernels loaded;
  for (const void* kernel : kernels) {
    cudaFuncAttributes attributes{};
    loaded.status = cudaFuncGetAttributes(&attributes, kernel);
    if (loaded.status != cudaSuccess) break;
    loaded.can_overlap &= attributes.ptxVersion >= hopper;
  }
  return loaded;
}

}  // namespace hilsense::cuda

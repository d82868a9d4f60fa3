#include "kernels/probes/probes.h"

#include <array>

#include "kernels/cuda/batch.h"
#include "kernels/cuda/handles.h"
#include "kernels/runner.h"

namespace hilsense {

KernelFigures kernel_figures(std::uint32_t model_index, int gpu) {
  const void* kernel = runners().at(model_index).kernel;
  const auto threads = static_cast<int>(runners().at(model_index).threads_per_block);
  cudaFuncAttributes attributes{};
  int blocks = 0;
  int most_threads = 1;
  cuda::check(cudaSetDevice(gpu), "start");
  cuda::check(cudaFuncGetAttributes(&attributes, kernel), "describe a kernel");
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0),
              "describe a kernel");
  cuda::check(cudaDeviceGetAttribute(&most_threads, cudaDevAttrMaxThreadsPerMultiProcessor, gpu),
              "describe itself");
  return {attributes.numRegs, attributes.localSizeBytes, 1.0 * blocks * threads / most_threads};
}

std::string gpu_bus_id(int gpu) {
  std::array<char, 32> id{};
  cuda::check(cudaDeviceGetPCIBusId(id.data(), id.size(), gpu), "describe itself");
  return id.data();
}

}  // namespace hilsense

#include <cstdlib>

#include "kernels/cuda/handles.h"
#include "kernels/cuda/model_kernels.h"
#include "kernels/cuda/timer_kernels.h"
#include "kernels/gpu.h"

namespace hilsense {
namespace {

std::string explain_no_gpu(cudaError_t status) {
  int driver_version = 0;
  if (cudaDriverGetVersion(&driver_version) != cudaSuccess || driver_version == 0) {
    return "no NVIDIA driver is installed";
  }
  return cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status);
}

Gpu describe_gpu(int index) {
  cudaDeviceProp properties{};
  int has_watchdog = 0;
  cudaError_t status = cudaGetDeviceProperties(&properties, index);
  if (status == cudaSuccess) {
    status = cudaDeviceGetAttribute(&has_watchdog, cudaDevAttrKernelExecTimeout, index);
  }
  if (status == cudaSuccess) status = cudaSetDevice(index);
  if (status == cudaSuccess) status = cuda::load_kernels().status;
  static_cast<void>(cudaGetLastError());  // one GPU's problem must not be reported for another
  return {index,
          properties.name,
          properties.major,
          properties.minor,
          properties.multiProcessorCount,
          properties.totalGlobalMem,
          has_watchdog != 0,
          status == cudaSuccess ? "" : cudaGetErrorString(status)};
}

}  // namespace

GpuSurvey survey_gpus(bool stop_at_first_usable) {
  // Streams beyond this number (8 by default) share hardware queues, and so each other's gates.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) return {{}, explain_no_gpu(status)};
  GpuSurvey survey;
  for (int index = 0; index < count; ++index) {
    survey.gpus.push_back(describe_gpu(index));
    if (stop_at_first_usable && survey.gpus.back().problem.empty()) break;
  }
  return survey;
}

std::int64_t gpu_timer_step_ns(int gpu) {
  cuda::check(cudaSetDevice(gpu), "start");
  const auto step_ns = cuda::make_pinned_array<std::int64_t>(1);
  const cuda::Stream stream = cuda::make_stream();
  cuda::launch_timer_step(step_ns.get(), stream.get());
  cuda::check(cudaStreamSynchronize(stream.get()), "measure its clock");
  return *step_ns;
}

}  // namespace hilsense

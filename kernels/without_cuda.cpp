// Stands in for kernels/cuda/ in a build without nvcc.
#include <stdexcept>

#include "kernels/gpu.h"
#include "kernels/runner.h"

namespace hilsense {

GpuSurvey survey_gpus(bool /*stop_at_first_usable*/) { return {{}, built_without_cuda}; }

std::vector<const void*> built_in_kernels(bool /*for_detail*/) { return {}; }

std::int64_t gpu_timer_step_ns(int /*gpu*/) { throw std::runtime_error(built_without_cuda); }

std::unique_ptr<Executor> make_cuda_executor(const Workload& /*workload*/, int /*gpu*/) {
  throw std::runtime_error(built_without_cuda);
}

}  // namespace hilsense

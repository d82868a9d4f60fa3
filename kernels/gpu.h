// The GPU back end, as the rest of the program sees it: no CUDA header is needed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/executor.h"

namespace hilsense {

/// The windows in a GPU executor's pinned ring.
inline constexpr std::size_t gpu_slots = 4;

/// Two large ones keep the GPU busy.
inline std::size_t gpu_slots_for(std::size_t window_bytes) {
  return window_bytes > 256'000'000 ? 2 : gpu_slots;
}

inline constexpr const char* built_without_cuda =
    "this build has no CUDA support (install the CUDA Toolkit, put nvcc on PATH and run "
    "scripts/build)";

struct Gpu {
  int index = 0;
  std::string name;
  int major = 0;  // compute capability
  int minor = 0;
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  bool has_watchdog = false;  // a display limits how long a kernel may run
  std::string problem;        // why it cannot be used, if it cannot
};

struct GpuSurvey {
  std::vector<Gpu> gpus;
  std::string problem;  // why the list is empty, if it is
};

/// Trying a GPU takes some of its memory, so a run stops at the first that works.
GpuSurvey survey_gpus(bool stop_at_first_usable);

/// The smallest step of the GPU's %globaltimer, measured.
std::int64_t gpu_timer_step_ns(int gpu);

std::unique_ptr<Executor> make_cuda_executor(const Workload& workload, int gpu);

}  // namespace hilsense

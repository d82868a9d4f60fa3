#pragma once

#include <cstdint>
#include <vector>

#include "kernels/program.h"

namespace hilsense {

class EmbreeTracer;

// Each thread is a long serial loop, so small blocks spread a few thousand over the whole chip.
inline constexpr unsigned usual_threads_per_block = 64;
/// For a model that averages paths, whose warps keep in step. More would wait too long for the
/// slowest.
inline constexpr unsigned path_threads_per_block = 128;

/// One model's code on each processor.
struct Runner {
  /// Runs some of a job's instances, or some of the tiles of a ray model's frame.
  using OnCpu = void (*)(const Memory&, const Job&, std::uint32_t begin, std::uint32_t end,
                         const EmbreeTracer&);

  const char* name = "own model";  // for profilers
  OnCpu on_cpu = nullptr;
  const void* kernel = nullptr;  // null if it was not compiled for a GPU
  bool is_built_in = false;
  const void* kernel_for_detail = nullptr;  // see Scene::has_detail
  unsigned threads_per_block = usual_threads_per_block;
};

/// By `Program::model_index`: those of AllModels, then any that the program added before its first
/// run.
std::vector<Runner>& runners();

/// In the order of AllModels. Null without CUDA.
std::vector<const void*> built_in_kernels(bool for_detail);

}  // namespace hilsense

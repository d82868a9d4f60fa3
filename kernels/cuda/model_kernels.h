#pragma once

#include <vector>

#include "kernels/cuda/batch.h"
#include "kernels/cuda/launcher.h"
#include "kernels/rays/bvh.h"

namespace hilsense::cuda {

/// In the order of AllModels, with null for those that trace rays.
std::vector<const void*> scalar_kernels();

/// A ray model's launches must not overlap.
void launch_batch(const Memory& memory, const Batch& batch, const Bvh& bvh, const Launcher& launch);

struct LoadedKernels {
  cudaError_t status = cudaSuccess;
  bool can_overlap = true;  // all were compiled for a GPU that has `Launcher::overlaps`
};

/// Loads every kernel now: a lazy first launch would wait behind a sleeping gate.
LoadedKernels load_kernels();

}  // namespace hilsense::cuda

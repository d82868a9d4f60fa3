// The stages around a ray model's own kernel. They are the same for every such model.
#pragma once

#include "kernels/cuda/model_kernels.h"

namespace hilsense::cuda {

void launch_posing(const Memory& memory, const Batch& batch, const Launcher& launch);

/// Closes the gaps between records, keeping their order.
void launch_exposure(const Memory& memory, const Batch& batch, const Launcher& launch);
void launch_compaction(const Memory& memory, const Batch& batch, const Launcher& launch);

std::vector<const void*> frame_kernels();

}  // namespace hilsense::cuda

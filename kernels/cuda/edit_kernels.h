#pragma once

#include <span>

#include "kernels/cuda/launcher.h"
#include "kernels/program.h"
#include "models/faults/edit.h"

namespace hilsense::cuda {

/// They are in the order of their rounds.
void launch_edits(const Memory& memory, std::span<const Edit> edits, const Launcher& launch);

std::array<const void*, 2> edit_kernels();

}  // namespace hilsense::cuda

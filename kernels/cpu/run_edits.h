#pragma once

#include "kernels/program.h"
#include "models/faults/edit.h"

namespace hilsense {

/// Carries out the elements from `begin` to before `end`, or as many of those as there are.
void run_edit(const Memory& memory, const Edit& edit, std::uint32_t begin, std::uint32_t end);

}  // namespace hilsense

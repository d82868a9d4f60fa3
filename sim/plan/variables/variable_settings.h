#pragma once

#include <vector>

#include "sim/formats/tables/file_cache.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// Adds each entry of `variables` to the plan, and gives their sections in the same order.
std::vector<Section> read_variables(Section& root, FileCache& files, Plan& plan);

}  // namespace hilsense

#pragma once

#include <string>
#include <vector>

#include <hilsense/v1/run.pb.h>

#include "sim/runtime/run_state.h"

namespace hilsense {

/// A run as it stands before time zero. `bound` holds the address of each of the plan's endpoints.
v1::Describe describe(const RunState& run, const std::vector<std::string>& bound);

}  // namespace hilsense

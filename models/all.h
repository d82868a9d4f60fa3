#pragma once

#include "models/analog.h"
#include "models/core/contract.h"
#include "models/imu.h"

namespace hilsense {

/// Kernels, rate-file types, the settings reference and the contract tests all come from this list.
using AllModels = ModelList<Imu, Analog>;

}  // namespace hilsense

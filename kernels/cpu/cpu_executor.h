#pragma once

#include <memory>

#include "kernels/executor.h"

namespace hilsense {

/// Computes each window within `submit`, on `threads` threads. It has no gate: its caller waits.
std::unique_ptr<Executor> make_cpu_executor(Workload workload, int threads);

}  // namespace hilsense

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kernels/gpu.h"
#include "sim/runtime/options.h"

namespace hilsense {

/// The processor and the pacer that a run's options come to on this machine.
struct Backend {
  std::optional<Gpu> gpu;
  Pacer pacer = Pacer::host;
  int threads = 1;
  std::string why_no_gpu;

  /// Throws InputError if the options need a GPU and none is usable.
  static Backend choose(const RunOptions& options);

  /// "cuda (NVIDIA H100)"
  std::string name() const;
  std::string_view pacer_name() const { return pacer_names.at(static_cast<std::size_t>(pacer)); }
  std::unique_ptr<Executor> make_executor(Workload workload) const;
};

}  // namespace hilsense

#pragma once

#include <span>
#include <vector>

#include "kernels/executor.h"

namespace hilsense {

/// Successive jobs that share an executor's scratch memory. A GPU sends one pass's frames while it
/// computes the next.
struct Pass {
  std::span<const Job> jobs;    // a ray model's have one frame each
  std::span<const Edit> edits;  // by round
  std::uint64_t end_offset;     // of their output
};

/// Cuts windows into passes, and reuses its memory for the next.
class PassDivider {
 public:
  /// The workload must outlive it.
  explicit PassDivider(const Workload& workload) : workload_(workload) {}

  std::span<const Pass> divide(const Work& work);

 private:
  const Workload& workload_;
  std::vector<Job> jobs_;
  std::vector<Edit> edits_;
  std::vector<Pass> passes_;
};

}  // namespace hilsense

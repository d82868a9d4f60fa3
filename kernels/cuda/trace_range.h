#pragma once

#include <nvtx3/nvToolsExt.h>

namespace hilsense::cuda {

/// An NVTX range, which a profiler shows around the work that is queued while it lives.
class TraceRange {
 public:
  explicit TraceRange(const char* name) { nvtxRangePushA(name); }
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange() { nvtxRangePop(); }
};

}  // namespace hilsense::cuda

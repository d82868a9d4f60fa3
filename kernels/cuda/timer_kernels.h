// Kernels that keep time by %globaltimer.
#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

#include "kernels/cuda/live_fetch.h"

namespace hilsense::cuda {

struct GateTime {
  std::int64_t device_deadline_ns = 0;
  bool sleeps = true;
  const int* stop = nullptr;
};

/// Holds the stream until the deadline, for `longest_gate_ns` at most, or until `*stop` is set.
/// Meanwhile it fetches live states as they arrive, and once at least.
void launch_gate(const GateTime& time, const LiveFetch& live, cudaStream_t stream);

/// Holds the stream for one __nanosleep, however long that turns out to be.
void launch_sleep(std::int64_t duration_ns, cudaStream_t stream);

void launch_timer_read(std::int64_t* time_ns, cudaStream_t stream);
void launch_timer_step(std::int64_t* step_ns, cudaStream_t stream);

}  // namespace hilsense::cuda

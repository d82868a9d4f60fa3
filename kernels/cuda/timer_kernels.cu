#include "kernels/cuda/device_now.cuh"
#include "kernels/cuda/launcher.h"
#include "kernels/cuda/live_fetch.cuh"
#include "kernels/cuda/overlap.cuh"
#include "kernels/cuda/timer_kernels.h"
#include "kernels/executor.h"

namespace hilsense::cuda {
namespace {

constexpr std::int64_t final_spin_ns = 4 * microsecond;
constexpr std::int64_t longest_nap_ns = 250 * microsecond;  // bounds the wait for the stop flag
constexpr std::int64_t longest_live_nap_ns = 4 * microsecond;
constexpr std::int64_t last_look_ns = 8 * microsecond;  // a fetch that began later would be overdue
constexpr std::int64_t notice_ns = 100 * microsecond;   // for the next kernel to find room
constexpr unsigned warp_threads = 32;

// Each block is one warp, and each watcher keeps time by itself.
// __nanosleep may take up to twice its request, so each nap asks for half of what remains.
__global__ void __launch_bounds__(warp_threads) gate(GateTime time, LiveFetch live) {
  if (blockIdx.x >= live.watchers) {
    admit_next_kernel();
    return help(live.sources[live.helped[blockIdx.x - live.watchers]], live.gate);
  }
  const auto now_ns = [] { return __shfl_sync(~0U, device_now_ns(), 0); };
  const std::int64_t entered_ns = now_ns();
  const std::int64_t deadline_ns = min(time.device_deadline_ns, entered_ns + longest_gate_ns);
  const std::int64_t nap_ns = live.source_count > 0 ? longest_live_nap_ns : longest_nap_ns;
  // The clock may be set back, which opens the gate.
  const auto remaining_ns = [&] {
    const std::int64_t now = now_ns();
    return now < entered_ns ? 0 : deadline_ns - now;
  };
  const std::int64_t spin_ns = live.source_count > 0 ? last_look_ns : final_spin_ns;
  bool is_stopped = false;
  for (std::int64_t left_ns = INT64_MAX; left_ns > spin_ns && !is_stopped;
       left_ns = remaining_ns()) {
    for (std::uint32_t i = blockIdx.x; i < live.source_count; i += live.watchers)
      fetch(live.sources[i]);
    left_ns = remaining_ns();
    if (left_ns <= notice_ns) admit_next_kernel();
    if (time.sleeps && left_ns > spin_ns)
      __nanosleep(static_cast<unsigned>(min((left_ns - spin_ns) / 2, nap_ns)));
    is_stopped = left_ns > 2 * longest_nap_ns && read_anew(*time.stop) != 0;
  }
  for (std::uint32_t i = blockIdx.x + threadIdx.x * live.watchers; i < live.source_count;
       i += warp_threads * live.watchers)
    settle(live.sources[i], live.gate, live.reports[i]);
  while (!is_stopped && remaining_ns() > 0) continue;
}

__global__ void sleep_once(unsigned duration_ns) { __nanosleep(duration_ns); }

__global__ void read_timer(volatile std::int64_t* time_ns) {
  *time_ns = device_now_ns();
  __threadfence_system();
}

__global__ void measure_timer_step(std::int64_t* step_ns) {
  std::int64_t smallest = INT64_MAX;
  for (int trial = 0; trial < 64; ++trial) {
    const std::int64_t before = device_now_ns();
    std::int64_t after = before;
    while (after == before) after = device_now_ns();
    smallest = min(smallest, after - before);
  }
  *step_ns = smallest;
}

}  // namespace

void launch_gate(const GateTime& time, const LiveFetch& live, cudaStream_t stream) {
  Launcher{stream, false, most_urgent}("launch the gate", gate, live.watchers + live.helpers,
                                       warp_threads, time, live);
}

void launch_sleep(std::int64_t duration_ns, cudaStream_t stream) {
  sleep_once<<<1, 1, 0, stream>>>(static_cast<unsigned>(duration_ns));
  check(cudaGetLastError(), "launch the sleep");
}

void launch_timer_read(std::int64_t* time_ns, cudaStream_t stream) {
  read_timer<<<1, 1, 0, stream>>>(time_ns);
  check(cudaGetLastError(), "read its clock");
}

void launch_timer_step(std::int64_t* step_ns, cudaStream_t stream) {
  measure_timer_step<<<1, 1, 0, stream>>>(step_ns);
  check(cudaGetLastError(), "measure its clock");
}

}  // namespace hilsense::cuda

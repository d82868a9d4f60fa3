#include "kernels/cuda/device_now.cuh"
#include "kernels/cuda/handles.h"
#include "kernels/cuda/timer_kernels.h"
#include "kernels/executor.h"

namespace hilsense::cuda {
namespace {

constexpr std::int64_t final_spin_ns = 4 * microsecond;
constexpr std::int64_t longest_nap_ns = 250 * microsecond;  // bounds the wait for the stop flag

// __nanosleep may take up to twice its request, so each nap asks for half of what remains.
__global__ void gate(std::int64_t deadline_ns, bool sleeps, const volatile int* stop) {
  const std::int64_t entered_ns = device_now_ns();
  deadline_ns = min(deadline_ns, entered_ns + longest_gate_ns);
  for (std::int64_t now = entered_ns; now < deadline_ns && now >= entered_ns;
       now = device_now_ns()) {
    const std::int64_t remaining_ns = deadline_ns - now;
    if (!sleeps || remaining_ns <= final_spin_ns) continue;
    __nanosleep(static_cast<unsigned>(min(remaining_ns / 2, longest_nap_ns)));
    if (remaining_ns > longest_nap_ns && *stop != 0) return;
  }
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

void launch_gate(std::int64_t device_deadline_ns, bool sleeps, const int* stop,
                 cudaStream_t stream) {
  gate<<<1, 1, 0, stream>>>(device_deadline_ns, sleeps, stop);
  check(cudaGetLastError(), "launch the gate");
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

// Waiting for another thread without sleeping.
#pragma once

#include <algorithm>

#include <sched.h>

#include "kernels/host/host_clock.h"

namespace hilsense {

/// Lets any thread that waits for this core have it. On a busy machine a yield gives away a whole
/// time slice, so the calling thread then does without for a while.
inline void yield_core() {
  thread_local std::int64_t resume_ns = 0;
  const std::int64_t now_ns = host_now_ns();
  if (now_ns < resume_ns) return relax();
  sched_yield();
  if (const std::int64_t lost_ns = host_now_ns() - now_ns; lost_ns > 2 * millisecond)
    resume_ns = now_ns + std::min(200 * lost_ns, 10 * second);
}

/// One turn of a spin that lasts `spin_ns` at most. Spins are short where cores are few, and the
/// awaited thread may then need this one.
inline void spin_once(std::int64_t spin_ns) {
  spin_ns < 100 * microsecond ? yield_core() : relax();
}

}  // namespace hilsense

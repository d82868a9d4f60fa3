#pragma once

#include <cstdint>

namespace hilsense::cuda {

inline __device__ std::int64_t device_now_ns() {
  std::int64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

}  // namespace hilsense::cuda

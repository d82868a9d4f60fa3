// Threads that work through a list together: a block on the GPU, and one thread on the host.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/rays/lanes.h"

namespace hilsense::team {

/// Returns when every item is done.
template <class Work>
HILSENSE_HD void for_each(std::uint32_t count, Work work) {
#ifdef __CUDA_ARCH__
  for (std::uint32_t i = threadIdx.x; i < count; i += blockDim.x) work(i);
  __syncthreads();
#else
  for (std::uint32_t i = 0; i < count; ++i) work(i);
#endif
}

/// Gives the number before.
HILSENSE_HD std::uint32_t increment(std::uint32_t& number) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&number, 1);
#else
  return number++;
#endif
}

/// Neither may be negative.
HILSENSE_HD void raise(float& greatest, float value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<std::uint32_t*>(&greatest), lanes::bits_of(value));
#else
  greatest = std::max(greatest, value);
#endif
}

HILSENSE_HD void sort(std::uint64_t* keys, std::uint32_t count) {
#ifdef __CUDA_ARCH__
  // Batcher's bitonic network, in the form that always puts the lesser first and so needs no
  // padding.
  for (std::uint32_t half = 1; half < count; half *= 2) {
    for (std::uint32_t stride = half; stride > 0; stride /= 2) {
      for_each(count, [&](std::uint32_t i) {
        const std::uint32_t other = i ^ (stride == half ? 2 * half - 1 : stride);
        if (other < i || other >= count) return;
        const std::uint64_t a = keys[i];
        const std::uint64_t b = keys[other];
        keys[i] = std::min(a, b);
        keys[other] = std::max(a, b);
      });
    }
  }
#else
  std::sort(keys, keys + count);
#endif
}

}  // namespace hilsense::team

// Thirty-two lanes that work in step. On the GPU they are a warp, each lane a thread; on the host
// they are a loop. Code written against them is the same on both, so tests without a GPU check it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "models/core/vector.h"

namespace hilsense::lanes {

inline constexpr int count = 32;

/// One value in each lane. A lane may touch only its own.
template <class Value>
struct Each {
#ifdef __CUDA_ARCH__
  Value own;
  HILSENSE_HD Value& operator[](int /*lane*/) { return own; }
  HILSENSE_HD const Value& operator[](int /*lane*/) const { return own; }
#else
  std::array<Value, count> all;
  HILSENSE_HD Value& operator[](int lane) { return all[lane]; }
  HILSENSE_HD const Value& operator[](int lane) const { return all[lane]; }
#endif
};

template <class Work>
HILSENSE_HD void for_each(Work work) {
#ifdef __CUDA_ARCH__
  work(static_cast<int>(threadIdx.x % count));
#else
  for (int lane = 0; lane < count; ++lane) work(lane);
#endif
}

/// A bit for each lane in which the test holds.
template <class Test>
HILSENSE_HD std::uint32_t where(Test test) {
  std::uint32_t mask = 0;
#ifdef __CUDA_ARCH__
  for_each([&](int lane) { mask = __ballot_sync(~0U, test(lane)); });
#else
  for_each([&](int lane) { mask |= test(lane) ? 1U << lane : 0; });
#endif
  return mask;
}

template <class Get>
HILSENSE_HD std::uint32_t least(Get get) {
  std::uint32_t value = ~0U;
  for_each([&](int lane) { value = std::min<std::uint32_t>(value, get(lane)); });
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  value = __reduce_min_sync(~0U, value);
#elif defined(__CUDA_ARCH__)
  for (int step = count / 2; step > 0; step /= 2)
    value = min(value, __shfl_xor_sync(~0U, value, step));
#endif
  return value;
}

/// Floats that are not negative are in the order of their bits.
HILSENSE_HD std::uint32_t bits_of(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(value);
#else
  return std::bit_cast<std::uint32_t>(value);
#endif
}

/// Of floats that are not negative.
template <class Get>
HILSENSE_HD float greatest(Get get) {
  const std::uint32_t bits = ~least([&](int lane) { return ~bits_of(get(lane)); });
#ifdef __CUDA_ARCH__
  return __uint_as_float(bits);
#else
  return std::bit_cast<float>(bits);
#endif
}

/// What `get` gives in one lane, for all of them.
template <class Get>
HILSENSE_HD auto from(int source, Get get) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(~0U, get(static_cast<int>(threadIdx.x % count)), source);
#else
  return get(source);
#endif
}

template <class Get>
HILSENSE_HD Float3 vector_from(int source, Get get) {
  return {from(source, [&](int i) { return get(i).x; }),
          from(source, [&](int i) { return get(i).y; }),
          from(source, [&](int i) { return get(i).z; })};
}

/// Gives each lane the sum over its group of neighbours, whose size is a power of two.
HILSENSE_HD void add_up(Each<Float3>& values, int group) {
  for (int step = 1; step < group; step *= 2) {
    const Each<Float3> before = values;
    for_each([&](int i) { values[i] += vector_from(i ^ step, [&](int j) { return before[j]; }); });
  }
}

/// One lane calls `use` with an array of what `get` gives in each. A block has two warps at most.
template <class Get, class Use>
HILSENSE_HD void on_one(Get get, Use use) {
  using Value = decltype(get(0));
#ifdef __CUDA_ARCH__
  __shared__ alignas(Value) char storage[2 * count * sizeof(Value)];
  Value* own = reinterpret_cast<Value*>(storage) + threadIdx.x;
  *own = get(static_cast<int>(threadIdx.x % count));
  __syncwarp();
  if (threadIdx.x % count == 0) use(own);
#else
  Each<Value> values;
  for_each([&](int lane) { values[lane] = get(lane); });
  use(&values[0]);
#endif
}

/// Waits for the block's other warps. In step they share the instructions that they fetch, for
/// which a long kernel otherwise waits a quarter of its time.
HILSENSE_HD void keep_in_step() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

/// Starts to bring that place into the nearest cache.
HILSENSE_HD void prefetch([[maybe_unused]] const void* place) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" ::"l"(place));
#endif
}

HILSENSE_HD int highest_of(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
  return count - 1 - __clz(static_cast<int>(mask));
#else
  return count - 1 - std::countl_zero(mask);
#endif
}

}  // namespace hilsense::lanes

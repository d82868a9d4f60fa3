// The kernel of every model without cells, a user's own included.
//
// An instance has up to 32 threads, which take successive samples. Each works out what drives its
// own sample, runs the recurrence up to it, and measures. The same instructions do that at any
// width, so the bits do not depend on how a run is cut into blocks.
#pragma once

#include <cstring>

#include "kernels/cuda/batch.h"
#include "kernels/cuda/overlap.cuh"
#include "kernels/run_instance.h"

namespace hilsense::cuda {

inline __device__ const PlacedJob& job_of_thread(const Batch& batch, std::uint32_t thread) {
  std::uint32_t low = 0;
  std::uint32_t high = batch.job_count;
  while (high - low > 1) {
    const std::uint32_t middle = (low + high) / 2;
    (batch[middle].first_thread <= thread ? low : high) = middle;
  }
  return batch[low];
}

/// The threads of one instance.
struct InstanceThreads {
  std::uint32_t width;
  std::uint32_t lane = threadIdx.x & (width - 1);

  __device__ std::uint32_t mask() const {
    return ~0U >> (warpSize - width) << (threadIdx.x % warpSize - lane);
  }
  __device__ void synchronise() const {
    if (width > 1) __syncwarp(mask());
  }

  template <class State>
  __device__ void take_from(std::uint32_t source, State& state) const {
    if constexpr (sizeof(State) <= largest_shared_state_bytes) {
      if (width == 1) return;
      std::uint32_t words[(sizeof(State) + 3) / 4]{};
      std::memcpy(words, &state, sizeof state);
      HILSENSE_UNROLL
      for (std::uint32_t& word : words) word = __shfl_sync(mask(), word, source, width);
      std::memcpy(&state, words, sizeof state);
    }
  }
};

template <SensorModel Model, class Tracer>
__global__ void __launch_bounds__(threads_per_block, 1)
    run_batch(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch,
              Tracer tracer) {
  const std::uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  const PlacedJob placed = job_of_thread(batch, thread);
  const InstanceThreads threads{placed.width};
  const std::uint32_t index = (thread - placed.first_thread) / threads.width;
  if (index >= memory.programs[placed.job.program].count) return;
  const Instance<Model> instance(memory, placed.job, index);
  const Model& model = instance.model;
  await_previous_kernel();

  typename Model::State state = instance.first_state();
  for (std::uint32_t first = 0; first < instance.samples(); first += threads.width) {
    const std::uint32_t last = min(threads.width, instance.samples() - first) - 1;
    const std::uint32_t own = min(threads.lane, last);
    const Context context = instance.context(first + own);
    if constexpr (Driven<Model>) {
      using Drive = typename Model::Drive;
      __shared__ alignas(Drive) std::byte storage[threads_per_block * sizeof(Drive)];
      Drive* drives = reinterpret_cast<Drive*>(storage) + threadIdx.x - threads.lane;
      drives[threads.lane] = model.drive(context, instance.noise);
      threads.synchronise();
      for (std::uint32_t i = 0; i <= own; ++i)
        model.step(state, drives[i], context.sample - own + i);
    } else {
      for (std::uint32_t i = 0; i <= own; ++i)
        instance.advance(state, instance.context(first + i), tracer);
    }
    threads.synchronise();
    const std::uint32_t block = instance.program.block;
    if (threads.lane <= last)
      instance.write(state, context, (first + own) / block, (first + own) % block);
    threads.take_from(last, state);
  }
  if (threads.lane == 0) instance.stored() = state;
}

}  // namespace hilsense::cuda

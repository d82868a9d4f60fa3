// A whole warp calls each of these. Only one watches a ring, because the GPU reads a word of host
// memory for one warp at a time.
#pragma once

#include "kernels/cuda/live_fetch.h"

namespace hilsense::cuda {

inline constexpr std::uint32_t reads_at_once = 8;
inline constexpr std::uint32_t pairs_in_chunk = 32 * reads_at_once;

/// Once, for all lanes alike.
template <class Number>
__device__ Number read_anew(const Number& number) {
  return __shfl_sync(~0U, *static_cast<const volatile Number*>(&number), 0);
}

inline __device__ void copy_chunk(const LiveSource& source, LiveSource::Errand errand,
                                  std::uint32_t chunk) {
  const std::uint32_t slots = source.shape.track.slots();
  const std::uint32_t first = chunk * pairs_in_chunk + threadIdx.x;
  const std::uint32_t total = errand.states * errand.pairs;
  const auto* from = reinterpret_cast<const uint4*>(source.pages + LiveRing::slots_offset);
  std::uint32_t places[reads_at_once];
  uint4 values[reads_at_once];
  HILSENSE_UNROLL
  for (std::uint32_t i = 0; i < reads_at_once; ++i) {
    const std::uint32_t item = first + i * warpSize;
    if (item >= total) break;
    places[i] = (errand.first_slot + item / errand.pairs) % slots * (source.shape.stride / 2) +
                item % errand.pairs;
    values[i] = __ldcv(from + places[i]);
  }
  HILSENSE_UNROLL
  for (std::uint32_t i = 0; i < reads_at_once; ++i) {
    if (first + i * warpSize < total)
      reinterpret_cast<uint4*>(source.numbers)[places[i]] = values[i];
  }
}

/// Says whether there was one to claim.
inline __device__ bool copy_unclaimed_chunk(LiveSource& source) {
  if (read_anew(source.unclaimed_chunks) <= 0) return false;
  const int left =
      __shfl_sync(~0U, threadIdx.x == 0 ? atomicSub(&source.unclaimed_chunks, 1) : 0, 0);
  if (left <= 0) return false;
  __threadfence();
  const LiveSource::Errand& errand = source.errand;
  copy_chunk(source,
             {read_anew(errand.first_slot), read_anew(errand.states), read_anew(errand.pairs)},
             left - 1);
  __threadfence();
  __syncwarp();
  if (threadIdx.x == 0) atomicAdd(&source.copied_chunks, 1);
  return true;
}

inline __device__ void help(LiveSource& source, std::uint64_t gate) {
  constexpr unsigned nap_ns = 500;
  while (read_anew(source.opened_gate) != gate) {
    if (!copy_unclaimed_chunk(source)) __nanosleep(nap_ns);
  }
}

/// It waits for no helper that has not begun.
inline __device__ void run_errand(LiveSource& source, LiveSource::Errand errand) {
  const int chunks = (errand.states * errand.pairs + pairs_in_chunk - 1) / pairs_in_chunk;
  if (!source.has_helpers) {
    for (int chunk = 0; chunk < chunks; ++chunk) copy_chunk(source, errand, chunk);
    return;
  }
  if (threadIdx.x == 0) {
    source.errand = errand;
    atomicExch(&source.copied_chunks, 0);
    __threadfence();
    atomicExch(&source.unclaimed_chunks, chunks);
  }
  __syncwarp();
  while (read_anew(source.copied_chunks) < chunks) copy_unclaimed_chunk(source);
}

/// The host never waits for the GPU. So this looks at the ring's count again after it has copied,
/// and gives up any state whose slot the host may have begun to refill meanwhile.
inline __device__ void fetch(LiveSource& source) {
  const LiveTrack& track = source.shape.track;
  const auto& word = *reinterpret_cast<const std::uint64_t*>(source.pages);
  LiveStates states = source.states;
  for (std::uint64_t published = read_anew(word); published / 2 != states.count;) {
    const auto count = static_cast<std::int64_t>(published / 2);
    const std::int64_t first = max(states.count, count - track.depth);
    __threadfence();
    run_errand(source, {static_cast<std::uint32_t>(first % track.slots()),
                        static_cast<std::uint32_t>(count - first),
                        source.shape.numbers_in_use(published) / 2});
    __threadfence();
    __syncwarp();
    published = read_anew(word);
    const std::int64_t unspoilt = static_cast<std::int64_t>(published / 2) + 1 - track.slots();
    states = {first < unspoilt ? unspoilt : max(states.oldest, count - track.depth), count};
    if (threadIdx.x == 0) source.states = states;
    __syncwarp();
    if (states.oldest < count) return;
  }
}

/// One thread says which states the window uses.
inline __device__ void settle(LiveSource& source, std::uint64_t gate, LiveStates& report) {
  *static_cast<volatile std::uint64_t*>(&source.opened_gate) = gate;
  report = source.states;
  *source.copy = LiveCopy::of(reinterpret_cast<const double*>(source.numbers), source.shape.stride,
                              source.shape.track.slots(), source.states);
}

}  // namespace hilsense::cuda

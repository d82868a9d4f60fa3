// A whole warp calls each of these. Only one watches a ring, because the GPU reads a word of host
// memory for one warp at a time.
#pragma once

#include "kernels/cuda/live_fetch.h"
#include "models/motion/live.h"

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
  const std::uint32_t slots = source.shape.slots();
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
                errand.first_pair + item % errand.pairs;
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
  const uint4 errand = __ldcv(reinterpret_cast<const uint4*>(&source.errand));
  copy_chunk(source, {errand.x, errand.y, errand.z, errand.w}, left - 1);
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
  if (!source.has_helpers || chunks <= 1) {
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

/// A fleet's state is fetched part by part as the host puts it in place, all but its heading.
inline __device__ void fetch_ahead(LiveSource& source, LiveRing::Progress progress) {
  constexpr std::uint32_t least_numbers = 8192;
  const std::uint32_t had =
      source.begun.attempt() == progress.attempt() ? source.begun.numbers() : 0;
  if (progress.numbers() < had + least_numbers) return;
  __threadfence();
  run_errand(source, {static_cast<std::uint32_t>(source.states.count % source.shape.slots()), 1,
                      had / 2, progress.numbers() / 2 - had / 2});
  __syncwarp();
  if (threadIdx.x == 0) source.begun = progress;
  __syncwarp();
}

/// The host never waits for the GPU. So this looks at the ring's count again after it has copied,
/// and gives up any state whose slot the host may have begun to refill meanwhile.
inline __device__ void fetch(LiveSource& source) {
  constexpr std::uint32_t heading_pairs = (LiveTrack::heading_numbers + 1) / 2;
  const LiveRing::Shape& shape = source.shape;
  const auto* words = reinterpret_cast<const volatile std::uint64_t*>(source.pages);
  const std::uint64_t word = words[threadIdx.x % 2];
  LiveRing::Published published{__shfl_sync(~0U, word, 0)};
  const LiveRing::Progress progress{__shfl_sync(~0U, word, 1)};
  LiveStates states = source.states;
  if (published.count() == states.count) {
    if (progress.attempt() != published.attempt()) fetch_ahead(source, progress);
    return;
  }
  do {
    const std::int64_t count = published.count();
    const std::int64_t first = max(states.count, count - shape.depth);
    const auto slot = static_cast<std::uint32_t>(first % shape.slots());
    const std::uint32_t pairs = shape.numbers_in_use(published) / 2;
    const bool has_begun =
        count == states.count + 1 && source.begun.attempt() == published.attempt();
    const std::uint32_t had = has_begun ? min(source.begun.numbers() / 2, pairs) : 0;
    __threadfence();
    if (had > 0) copy_chunk(source, {slot, 1, 0, heading_pairs}, 0);
    run_errand(source, {slot, static_cast<std::uint32_t>(count - first), had, pairs - had});
    __threadfence();
    __syncwarp();
    published = {__shfl_sync(~0U, words[0], 0)};
    const std::int64_t unspoilt = published.count() + 1 - shape.slots();
    states = {first < unspoilt ? unspoilt : max(states.oldest, count - shape.depth), count};
    if (threadIdx.x == 0) {
      source.states = states;
      source.begun = {};
    }
    __syncwarp();
  } while (states.oldest >= states.count);
}

/// One thread says which states the window uses.
inline __device__ void settle(LiveSource& source, std::uint64_t gate, LiveStates& report) {
  *static_cast<volatile std::uint64_t*>(&source.opened_gate) = gate;
  report = source.states;
  *source.copy = LiveCopy::of(reinterpret_cast<const double*>(source.numbers), source.shape.stride,
                              source.shape.slots(), source.states);
}

}  // namespace hilsense::cuda

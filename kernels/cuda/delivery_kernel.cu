#include "kernels/cuda/delivery_kernel.h"
#include "kernels/cuda/overlap.cuh"

namespace hilsense::cuda {
namespace {

constexpr unsigned delivery_threads = 256;
constexpr unsigned line_bytes = 128;

/// Gives the byte at which it ended: after as many whole words as there are.
template <class Word>
__device__ std::uint32_t copy_words(const Delivery::Parcel& parcel, std::uint32_t begin,
                                    std::uint32_t end) {
  const std::uint32_t words = end / sizeof(Word);
  for (std::uint32_t i = begin / sizeof(Word) + blockIdx.x * delivery_threads + threadIdx.x;
       i < words; i += gridDim.x * delivery_threads)
    reinterpret_cast<Word*>(parcel.to)[i] = reinterpret_cast<const Word*>(parcel.from)[i];
  return words * sizeof(Word);
}

__global__ void __launch_bounds__(delivery_threads)
    deliver(const __grid_constant__ Delivery delivery) {
  await_previous_kernel();
  for (std::uint32_t i = 0; i < delivery.count; ++i) {
    const Delivery::Parcel& parcel = delivery.parcels[i];
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(parcel.to) % sizeof(uint4) == 0;
    std::uint32_t begin = 0;
    std::uint32_t end = parcel.bytes;
    if (parcel.record_bytes > 0) {
      const RecordCounts counts = reinterpret_cast<const RecordCounts*>(parcel.from)[-1];
      begin = counts.of_earlier_sectors * parcel.record_bytes / line_bytes * line_bytes;
      end = counts.all * parcel.record_bytes;
    }
    copy_words<char>(parcel,
                     is_aligned ? copy_words<uint4>(parcel, begin, end)
                                : copy_words<std::uint32_t>(parcel, begin, end),
                     end);
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  __threadfence_system();
  if (gridDim.x > 1) {
    if (atomicInc(delivery.blocks_done, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence_system();
  }
  *static_cast<volatile std::uint64_t*>(delivery.receipt) = delivery.number;
}

}  // namespace

void launch_delivery(const Delivery& delivery, const Launcher& launch) {
  constexpr unsigned most_blocks = 32;
  std::uint64_t largest = 1;
  for (const Delivery::Parcel& parcel : delivery.parcels) largest = std::max(largest, parcel.bytes);
  launch("send a window's frames", deliver,
         std::min(blocks_for(largest, delivery_threads * sizeof(uint4)), most_blocks),
         delivery_threads, delivery);
}

const void* delivery_kernel() { return reinterpret_cast<const void*>(deliver); }

}  // namespace hilsense::cuda

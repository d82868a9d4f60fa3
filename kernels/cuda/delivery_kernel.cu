#include "kernels/cuda/delivery_kernel.h"
#include "kernels/cuda/overlap.cuh"

namespace hilsense::cuda {
namespace {

constexpr unsigned delivery_threads = 256;

/// Gives the bytes that it copied: as many whole words as there are.
template <class Word>
__device__ std::uint32_t copy_words(const Delivery::Parcel& parcel, std::uint32_t from_byte) {
  const std::uint32_t words = parcel.bytes / sizeof(Word);
  for (std::uint32_t i = from_byte / sizeof(Word) + blockIdx.x * delivery_threads + threadIdx.x;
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
    copy_words<char>(
        parcel, is_aligned ? copy_words<uint4>(parcel, 0) : copy_words<std::uint32_t>(parcel, 0));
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
  std::uint32_t largest = 1;
  for (const Delivery::Parcel& parcel : delivery.parcels) largest = std::max(largest, parcel.bytes);
  launch("send a window's frames", deliver,
         std::min(blocks_for(largest, delivery_threads * sizeof(uint4)), most_blocks),
         delivery_threads, delivery);
}

const void* delivery_kernel() { return reinterpret_cast<const void*>(deliver); }

}  // namespace hilsense::cuda

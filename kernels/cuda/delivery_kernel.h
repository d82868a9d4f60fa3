// A kernel writes a small window to the host several microseconds sooner than a copy engine does.
#pragma once

#include "kernels/cuda/launcher.h"

namespace hilsense::cuda {

struct Delivery {
  struct Parcel {
    const std::byte* from;  // aligned to 16 bytes
    std::byte* to;          // and this to 4
    std::uint64_t bytes;
    /// If these are a frame's records, and the host has those of earlier sectors already.
    std::uint32_t record_bytes = 0;
  };

  static constexpr std::uint64_t most_bytes = 1'000'000;

  std::array<Parcel, 16> parcels{};
  std::uint32_t count = 0;
  std::uint32_t* blocks_done = nullptr;  // on the device, and zero between launches
  std::uint64_t* receipt = nullptr;      // on the host; it becomes `number` once all is there
  std::uint64_t number = 0;
};

void launch_delivery(const Delivery& delivery, const Launcher& launch);

const void* delivery_kernel();

}  // namespace hilsense::cuda

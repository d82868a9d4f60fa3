#pragma once

#include <optional>
#include <span>

#include "kernels/cuda/batch.h"
#include "kernels/cuda/delivery_kernel.h"
#include "kernels/executor.h"

namespace hilsense::cuda {

/// One place in an executor's ring: where a window's frames arrive, and how the host learns of it.
class Slot {
 public:
  explicit Slot(const Workload& workload);

  PlacedJob* jobs_on_host() const { return host_jobs_.get(); }
  PlacedJob* jobs_on_device() const { return device_jobs_.get(); }
  std::byte* destination_of(const Copy& copy) const {
    return copy.destination != nullptr ? copy.destination : frames_.get() + copy.offset;
  }
  /// Nothing if a kernel cannot make those copies out of `output`.
  std::optional<Delivery> delivery_of(std::span<const Copy> copies, const std::byte* output) const;

  /// One of these ends each window. A delivery's work cannot begin before `gate_ns`.
  void end(cudaStream_t stream);
  void end_with(const Delivery& delivery, const Launcher& launch, std::int64_t gate_ns);
  cudaEvent_t finished() const { return finished_.get(); }

  /// Null while the window is unfinished.
  std::byte* collect() const;

 private:
  PinnedArray<PlacedJob> host_jobs_;
  DeviceArray<PlacedJob> device_jobs_;
  PinnedArray<std::byte> frames_;
  Event finished_ = make_event();
  bool reaches_pinned_memory_ = device_attribute(cudaDevAttrCanUseHostPointerForRegisteredMem) != 0;
  DeviceArray<std::uint32_t> blocks_done_ = upload<std::uint32_t>(std::array{0U}, make_stream());
  PinnedArray<std::uint64_t> receipt_ = make_pinned_array<std::uint64_t>(1);
  std::uint64_t deliveries_ = 0;
  std::int64_t query_from_ns_ = 0;  // until then, only the receipt is looked at
};

}  // namespace hilsense::cuda

#include "kernels/cuda/slot.h"

#include <atomic>

#include "kernels/host/host_clock.h"

namespace hilsense::cuda {

Slot::Slot(const Workload& workload)
    : host_jobs_(make_pinned_array<PlacedJob>(workload.window_frames)),
      device_jobs_(make_device_array<PlacedJob>(workload.window_frames)),
      frames_(make_pinned_array<std::byte>(workload.window_bytes)) {}

std::optional<Delivery> Slot::delivery_of(std::span<const Copy> copies,
                                          const std::byte* output) const {
  Delivery delivery{
      .blocks_done = blocks_done_.get(), .receipt = receipt_.get(), .number = deliveries_ + 1};
  if (copies.empty() || copies.size() > delivery.parcels.size()) return std::nullopt;
  for (const Copy& copy : copies) {
    std::byte* to = destination_of(copy);
    if (copy.destination != nullptr &&
        (!reaches_pinned_memory_ || reinterpret_cast<std::uintptr_t>(to) % 4 != 0))
      return std::nullopt;
    delivery.parcels.at(delivery.count++) = {output + copy.offset, to, copy.bytes};
  }
  return delivery;
}

void Slot::end(cudaStream_t stream) {
  check(cudaEventRecord(finished_.get(), stream), "record an event");
  query_from_ns_ = 0;
}

void Slot::end_with(const Delivery& delivery, const Launcher& launch, std::int64_t gate_ns) {
  constexpr std::int64_t patience_ns = millisecond;
  launch_delivery(delivery, launch);
  end(launch.stream);
  deliveries_ = delivery.number;
  query_from_ns_ = std::max(host_now_ns(), gate_ns) + patience_ns;
}

// The receipt comes microseconds before the event, but only the event reports a failure.
std::byte* Slot::collect() const {
  if (query_from_ns_ != 0) {
    if (std::atomic_ref(*receipt_).load() == deliveries_) return frames_.get();
    if (host_now_ns() < query_from_ns_) return nullptr;
  }
  const cudaError_t status = cudaEventQuery(finished_.get());
  if (status == cudaErrorNotReady) return nullptr;
  check(status, "compute a window");
  return frames_.get();
}

}  // namespace hilsense::cuda

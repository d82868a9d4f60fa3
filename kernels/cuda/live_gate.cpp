#include "kernels/cuda/live_gate.h"

namespace hilsense::cuda {
namespace {

/// Gives the address at which the GPU finds the pages.
std::shared_ptr<void> mapped(std::span<std::byte> pages) {
  check(cudaHostRegister(pages.data(), pages.size(),
                         cudaHostRegisterPortable | cudaHostRegisterMapped),
        "pin " + std::to_string(pages.size()) + " bytes of live states");
  const std::shared_ptr<void> pin(pages.data(), Releaser<cudaHostUnregister>());
  void* on_device = nullptr;
  check(cudaHostGetDevicePointer(&on_device, pages.data(), 0), "map the live states");
  return {pin, on_device};
}

}  // namespace

LiveGate::LiveGate(const Workload& workload, std::size_t slots, const Stream& stream)
    : reports_(make_pinned_array<LiveStates>(slots * workload.live.size())) {
  constexpr std::size_t most_helpers = 128;  // enough reads under way to fill the link
  constexpr std::uint32_t most_watchers = 128;
  std::size_t bytes = 0;
  for (const LiveRing* ring : workload.live) bytes += ring->shape().bytes();
  numbers_ = make_device_array<std::byte>(bytes);
  copies_ = upload<LiveCopy>(std::vector<LiveCopy>(workload.live_inputs), stream);

  std::vector<LiveSource> sources;
  std::vector<std::uint32_t> helped;
  for (std::byte* numbers = numbers_.get(); LiveRing * ring : workload.live) {
    const LiveRing::Shape& shape = ring->shape();
    const auto* pages = static_cast<const std::byte*>(pins_.emplace_back(ring->pin(mapped)).get());
    const std::size_t helpers = shape.depth == 1
                                    ? 0  // it keeps no history, and so seldom changes
                                    : std::min<std::size_t>(shape.stride / LiveRing::large_numbers,
                                                            most_helpers * shape.bytes() / bytes);
    helped.insert(helped.end(), helpers, static_cast<std::uint32_t>(sources.size()));
    sources.push_back({shape, pages, numbers, copies_.get() + shape.number, helpers > 0});
    numbers += shape.bytes();
  }
  sources_ = upload<LiveSource>(sources, stream);
  helped_ = upload<std::uint32_t>(helped, stream);
  const auto count = static_cast<std::uint32_t>(sources.size());
  fetch_ = {sources_.get(), count, std::clamp(count, 1U, most_watchers), helped_.get(),
            static_cast<std::uint32_t>(helped.size())};
}

void LiveGate::launch(std::size_t slot, const GateTime& time, cudaStream_t stream) {
  ++fetch_.gate;
  fetch_.reports = reports_.get() + slot * pins_.size();
  launch_gate(time, fetch_, stream);
}

}  // namespace hilsense::cuda

#pragma once

#include <vector>

#include "kernels/cuda/handles.h"
#include "kernels/cuda/timer_kernels.h"
#include "kernels/executor.h"

namespace hilsense::cuda {

/// One executor's copies of the live states, and the gate that keeps them current.
class LiveGate {
 public:
  LiveGate(const Workload& workload, std::size_t slots, const Stream& stream);

  /// On the device, by `LiveTrack::number`.
  const LiveCopy* copies() const { return copies_.get(); }
  void launch(std::size_t slot, const GateTime& time, cudaStream_t stream);
  /// Once that slot's window is finished.
  std::span<const LiveStates> states_used(std::size_t slot) const {
    return {reports_.get() + slot * pins_.size(), pins_.size()};
  }

 private:
  std::vector<std::shared_ptr<void>> pins_;
  DeviceArray<std::byte> numbers_;
  DeviceArray<LiveCopy> copies_;
  DeviceArray<LiveSource> sources_;
  DeviceArray<std::uint32_t> helped_;
  LiveFetch fetch_;
  PinnedArray<LiveStates> reports_;
};

}  // namespace hilsense::cuda

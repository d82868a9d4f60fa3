#pragma once

#include <array>
#include <vector>

#include "kernels/cuda/device_bvh.h"
#include "kernels/cuda/slot.h"
#include "kernels/passes.h"

namespace hilsense::cuda {

/// Queues a window's models, faults and copies around its gate, and owns the memory that they use.
/// Call `begin`, queue the gate on the stream, and call `end`.
class WindowQueuer {
 public:
  /// The workload and the stream must outlive it.
  WindowQueuer(const Workload& workload, int gpu, const Stream& stream, const LiveCopy* live);
  WindowQueuer(const WindowQueuer&) = delete;
  WindowQueuer& operator=(const WindowQueuer&) = delete;
  ~WindowQueuer();

  void begin(const Work& work, Slot& slot, Gate gate);
  void end(const Work& work, Slot& slot, Gate gate);

 private:
  Memory memory(std::size_t lane) const;
  Launcher launcher(std::size_t lane) const { return {lanes_.at(lane), false, workload_.urgency}; }
  void place_jobs(const Slot& slot);
  bool is_small() const;
  bool is_self_contained(const Pass& pass) const;
  void send_sweep_ahead(const Work& work, const Slot& slot);
  void queue_pass(std::size_t index, std::size_t lane, const Launcher& launch) const;
  void queue_passes(std::span<const Copy> copies, Slot& slot);
  void join(std::size_t leader) const;

  const Workload& workload_;
  const LiveCopy* live_;
  bool can_overlap_ = false;
  Stream second_stream_;
  std::array<cudaStream_t, 2> lanes_;
  Event meeting_ = make_event();

  DeviceArray<Program> programs_;
  DeviceArray<std::uint64_t> state_offsets_;
  std::shared_ptr<std::byte> tables_;
  DeviceArray<std::byte> states_;
  std::shared_ptr<const DeviceBvh> bvh_;
  std::array<DeviceArray<std::byte>, 2> scratches_;  // by lane

  /// The second is for a window that begins while the one before it is still being sent.
  struct Output {
    DeviceArray<std::byte> bytes;
    cudaEvent_t free = nullptr;  // if the first lane has yet to wait for it
  };
  std::array<Output, 2> outputs_;

  // Of the window in hand
  PassDivider divider_{workload_};
  std::span<const Pass> passes_;
  std::vector<std::vector<Batch>> batches_;  // by pass
  std::optional<Delivery> delivery_;
};

}  // namespace hilsense::cuda

// Each window is queued ahead as its gate, its work and an event.
#include <atomic>

#include "kernels/cuda/device_clock.h"
#include "kernels/cuda/live_gate.h"
#include "kernels/cuda/trace_range.h"
#include "kernels/cuda/window_queuer.h"
#include "kernels/gpu.h"

namespace hilsense {
namespace cuda {
namespace {

class CudaExecutor final : public Executor {
 public:
  CudaExecutor(Workload workload, int gpu) : workload_(std::move(workload)), gpu_(gpu) {
    for (std::size_t i = 0; i < gpu_slots_for(workload_.window_bytes); ++i)
      ring_.emplace_back(workload_);
    // The pool takes its first memory from the driver now, and keeps it while this lives.
    first_allocation_ = allocate(1, nullptr);
    gate_.launch(0, {}, stream_->get());  // loads these two as well
    launch_sleep(0, stream_->get());
    check(cudaStreamSynchronize(stream_->get()), "warm up");
  }

  CudaExecutor(const CudaExecutor&) = delete;
  CudaExecutor& operator=(const CudaExecutor&) = delete;

  /// Opens the gates. The queuer goes first, and lets the queued work finish.
  ~CudaExecutor() override { std::atomic_ref(*stop_).store(1); }

  std::size_t slots() const override { return ring_.size(); }

  void submit(std::size_t slot, const Work& work, Gate gate) override {
    const TraceRange range("window");
    check(cudaSetDevice(gpu_), "start");  // the choice of device is per thread
    queuer_.begin(work, ring_[slot], gate);
    queue_gate(gate, slot);
    queuer_.end(work, ring_[slot], gate);
  }

  std::byte* collect(std::size_t slot) override { return ring_[slot].collect(); }

  std::span<const LiveStates> states_used(std::size_t slot) const override {
    return gate_.states_used(slot);
  }

  // In the stream's order, since cudaFree would wait for every gate on the GPU.
  std::shared_ptr<std::byte> allocate(std::size_t bytes, const void* content) override {
    check(cudaSetDevice(gpu_), "start");
    std::shared_ptr<std::byte> owned;
    if (device_attribute(cudaDevAttrMemoryPoolsSupported) == 0) {
      owned = make_device_array<std::byte>(bytes);
    } else {
      void* pooled = nullptr;
      check(cudaMallocAsync(&pooled, bytes, stream_->get()),
            "allocate " + std::to_string(bytes) + " bytes");
      owned = {static_cast<std::byte*>(pooled), [stream = stream_](void* own) {
                 static_cast<void>(cudaFreeAsync(own, stream->get()));
               }};
    }
    std::byte* memory = owned.get();
    check(content != nullptr
              ? cudaMemcpyAsync(memory, content, bytes, cudaMemcpyHostToDevice, stream_->get())
              : cudaMemsetAsync(memory, 0, bytes, stream_->get()),
          "receive a fault");
    return owned;
  }

  bool is_on_gpu() const override { return true; }

  std::shared_ptr<void> pin(std::span<std::byte> pages) override {
    check(cudaSetDevice(gpu_), "start");
    if (cudaHostRegister(pages.data(), pages.size(), cudaHostRegisterPortable) == cudaSuccess)
      return {pages.data(), Releaser<cudaHostUnregister>()};
    static_cast<void>(cudaGetLastError());  // or the next launch would take the blame
    return nullptr;
  }

  std::optional<double> clock_drift_ppm() const override { return clock_.fit().drift_ppm(); }

 private:
  void queue_gate(Gate gate, std::size_t slot) {
    const TraceRange range("gate");
    if (gate.kind == Gate::Kind::until || gate.kind == Gate::Kind::spin) {
      clock_.track();
      gate_.launch(
          slot,
          {clock_.fit().device_time_ns(gate.time_ns), gate.kind == Gate::Kind::until, stop_.get()},
          stream_->get());
    } else if (gate.kind == Gate::Kind::sleep) {
      launch_sleep(gate.time_ns, stream_->get());
    } else if (!workload_.live.empty()) {
      gate_.launch(slot, {}, stream_->get());
    }
  }

  Workload workload_;
  int gpu_;
  std::shared_ptr<const Stream> stream_ = std::make_shared<Stream>(make_stream(workload_.urgency));
  LiveGate gate_{workload_, gpu_slots, *stream_};
  PinnedArray<int> stop_ = make_pinned_array<int>(1);
  std::vector<Slot> ring_;
  DeviceClock clock_;
  std::shared_ptr<std::byte> first_allocation_;
  WindowQueuer queuer_{workload_, gpu_, *stream_,
                       workload_.live.empty() ? nullptr : gate_.copies()};
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Executor> make_cuda_executor(const Workload& workload, int gpu) {
  cuda::check(cudaSetDevice(gpu), "start");
  return std::make_unique<cuda::CudaExecutor>(workload, gpu);
}

}  // namespace hilsense

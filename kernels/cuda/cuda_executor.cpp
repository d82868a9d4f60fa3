// Each window is queued as: gate, and for each pass its models, faults and frames out, then an
// event.
#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "kernels/cuda/batcher.h"
#include "kernels/cuda/delivery_kernel.h"
#include "kernels/cuda/device_bvh.h"
#include "kernels/cuda/device_clock.h"
#include "kernels/cuda/edit_kernels.h"
#include "kernels/cuda/live_gate.h"
#include "kernels/cuda/model_kernels.h"
#include "kernels/cuda/trace_range.h"
#include "kernels/gpu.h"
#include "kernels/host/host_clock.h"
#include "kernels/passes.h"

namespace hilsense {
namespace cuda {
namespace {

/// A GPU has one copy of a plan's constants, however many executors read it.
std::shared_ptr<std::byte> shared_tables(std::span<const std::byte> tables, int gpu,
                                         const Stream& stream) {
  static std::mutex mutex;
  static std::map<std::pair<const std::byte*, int>, std::weak_ptr<std::byte>> copies;
  const std::scoped_lock lock(mutex);
  std::erase_if(copies, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<std::byte>& known = copies[{tables.data(), gpu}];
  std::shared_ptr<std::byte> copy = known.lock();
  if (!copy) known = copy = upload(tables, stream);
  return copy;
}

int attribute_of(int gpu, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, gpu), "describe itself");
  return value;
}

class CudaExecutor final : public Executor {
 public:
  CudaExecutor(Workload workload, int gpu) : workload_(std::move(workload)), gpu_(gpu) {
    constexpr std::size_t large_window_bytes = 256'000'000;  // two of those keep the GPU busy
    const std::size_t slots = workload_.window_bytes > large_window_bytes ? 2 : gpu_slots;
    for (std::size_t i = 0; i < slots; ++i) {
      ring_.push_back({make_pinned_array<PlacedJob>(workload_.window_frames),
                       make_pinned_array<std::byte>(workload_.window_bytes)});
    }
    for (auto& scratch : scratches_) {
      if (&scratch == &scratches_.front() || workload_.programs.size() > 1)
        scratch = make_device_array<std::byte>(workload_.scratch_bytes);
    }
    const LoadedKernels kernels = load_kernels();
    check(kernels.status, "load the models");
    can_overlap_ = kernels.can_overlap;
    blocks_done_ = allocate(sizeof(std::uint32_t), nullptr);
    gate_.launch(0, {}, stream_->get());  // loads these two as well
    launch_sleep(0, stream_->get());
    check(cudaStreamSynchronize(stream_->get()), "warm up");
  }

  CudaExecutor(const CudaExecutor&) = delete;
  CudaExecutor& operator=(const CudaExecutor&) = delete;

  /// Opens the gates and lets queued work finish before the memory that it uses is freed.
  ~CudaExecutor() override {
    std::atomic_ref(*stop_).store(1);
    static_cast<void>(cudaStreamSynchronize(stream_->get()));
    static_cast<void>(cudaStreamSynchronize(second_stream_.get()));
  }

  std::size_t slots() const override { return ring_.size(); }

  void submit(std::size_t slot_index, const Work& work, Gate gate) override {
    constexpr std::int64_t patience_ns = millisecond;
    const TraceRange range("window");
    check(cudaSetDevice(gpu_), "start");  // the choice of device is per thread
    Slot& slot = ring_[slot_index];
    const std::span<const Pass> passes = divider_.divide(work);
    place(passes, slot);
    queue_gate(gate, slot_index);
    const std::optional<Delivery> delivery =
        passes.size() == 1 ? delivery_of(work.copies, slot) : std::nullopt;
    if (delivery) {
      const Launcher launch{stream_->get(), can_overlap_ && is_small(), workload_.urgency};
      queue_pass(passes, 0, launch);
      launch_delivery(*delivery, launch);
    } else {
      queue_passes(passes, work.copies, slot);
    }
    check(cudaEventRecord(slot.finished.get(), stream_->get()), "record an event");
    slot.query_from_ns = delivery ? std::max(host_now_ns(), gate.time_ns) + patience_ns : 0;
  }

  // A query takes a lock that other pipelines hold while they launch, but only it reports a
  // failure.
  std::byte* collect(std::size_t slot_index) override {
    const Slot& slot = ring_[slot_index];
    if (slot.query_from_ns != 0) {
      if (std::atomic_ref(*slot.receipt).load() == slot.deliveries) return slot.frames.get();
      if (host_now_ns() < slot.query_from_ns) return nullptr;
    }
    const cudaError_t status = cudaEventQuery(slot.finished.get());
    if (status == cudaErrorNotReady) return nullptr;
    check(status, "compute a window");
    return slot.frames.get();
  }

  std::span<const LiveStates> states_used(std::size_t slot) const override {
    return gate_.states_used(slot);
  }

  // In the stream's order, since cudaFree would wait for every gate on the GPU.
  std::shared_ptr<std::byte> allocate(std::size_t bytes, const void* content) override {
    check(cudaSetDevice(gpu_), "start");
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, bytes, stream_->get()),
          "allocate " + std::to_string(bytes) + " bytes");
    std::shared_ptr<std::byte> owned(
        static_cast<std::byte*>(memory),
        [stream = stream_](void* own) { static_cast<void>(cudaFreeAsync(own, stream->get())); });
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
  struct Slot {
    PinnedArray<PlacedJob> jobs;
    PinnedArray<std::byte> frames;
    Event finished = make_event();
    PinnedArray<std::uint64_t> receipt = make_pinned_array<std::uint64_t>(1);
    std::uint64_t deliveries = 0;
    std::int64_t query_from_ns = 0;  // until then, only the receipt is looked at

    std::byte* destination_of(const Copy& copy) const {
      return copy.destination != nullptr ? copy.destination : frames.get() + copy.offset;
    }
  };

  void place(std::span<const Pass> passes, const Slot& slot) {
    batches_.resize(passes.size());
    std::size_t placed = 0;
    bool needs_copy = false;
    for (auto batches = batches_.begin(); const Pass& pass : passes) {
      batches->clear();
      place_in_batches(pass.jobs, workload_.programs, slot.jobs.get() + placed,
                       jobs_.get() + placed, *batches);
      placed += pass.jobs.size();
      for (const Batch& batch : *batches++) needs_copy |= batch.job_count > Batch::few;
    }
    if (!needs_copy) return;
    check(cudaMemcpyAsync(jobs_.get(), slot.jobs.get(), placed * sizeof(PlacedJob),
                          cudaMemcpyHostToDevice, stream_->get()),
          "receive a window's jobs");
  }

  /// Whether its kernels can all wait on the GPU at once, and leave room for others.
  bool is_small() const {
    constexpr std::uint64_t most_threads = 16'384;
    std::uint64_t threads = 0;
    for (const Batch& batch : batches_[0]) {
      if (batch.most_tiles > 0) return false;
      threads += batch.threads;
    }
    return threads <= most_threads;
  }

  std::optional<Delivery> delivery_of(std::span<const Copy> copies, Slot& slot) const {
    Delivery delivery{.blocks_done = reinterpret_cast<std::uint32_t*>(blocks_done_.get()),
                      .receipt = slot.receipt.get()};
    if (copies.empty() || copies.size() > delivery.parcels.size()) return std::nullopt;
    std::uint64_t bytes = 0;
    for (const Copy& copy : copies) {
      std::byte* to = slot.destination_of(copy);
      const bool can_write =
          copy.destination == nullptr ||
          (reaches_pinned_memory_ && reinterpret_cast<std::uintptr_t>(to) % 4 == 0);
      if (!can_write || (bytes += copy.bytes) > Delivery::most_bytes) return std::nullopt;
      delivery.parcels.at(delivery.count++) = {output_.get() + copy.offset, to,
                                               static_cast<std::uint32_t>(copy.bytes)};
    }
    delivery.number = ++slot.deliveries;
    return delivery;
  }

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

  void queue_pass(std::span<const Pass> passes, std::size_t index, const Launcher& launch) {
    const Memory memory{programs_.get(),
                        state_offsets_.get(),
                        Tables{tables_.get(), workload_.live_tracks > 0 ? gate_.copies() : nullptr},
                        states_.get(),
                        output_.get(),
                        scratches_.at(index % 2).get()};
    for (const Batch& batch : batches_[index]) launch_batch(memory, batch, bvh_->view(), launch);
    const TraceRange range("faults");
    launch_edits(memory, passes[index].edits, launch.hurried());
  }

  /// On two streams in turn, so that one computes while the other's frames are being copied.
  void queue_passes(std::span<const Pass> passes, std::span<const Copy> copies, const Slot& slot) {
    const std::array streams{stream_->get(), second_stream_.get()};
    const auto join = [&](std::size_t leader) {
      if (passes.size() < 2) return;
      check(cudaEventRecord(meeting_.get(), streams.at(leader)), "record an event");
      check(cudaStreamWaitEvent(streams.at(1 - leader), meeting_.get()), "wait for an event");
    };
    join(0);
    for (std::uint64_t i = 0, begin = 0; i < passes.size(); begin = passes[i++].end_offset) {
      queue_pass(passes, i, {streams.at(i % 2), false, workload_.urgency});
      const TraceRange range("frames out");
      // A copy into the slot may span several passes.
      for (; !copies.empty() && copies[0].offset < passes[i].end_offset;
           copies = copies.subspan(1)) {
        const Copy& copy = copies[0];
        const std::uint64_t from = std::max(copy.offset, begin);
        const std::uint64_t end = std::min(copy.offset + copy.bytes, passes[i].end_offset);
        check(
            cudaMemcpyAsync(slot.destination_of(copy) + (from - copy.offset), output_.get() + from,
                            end - from, cudaMemcpyDefault, streams.at(i % 2)),
            "send a window's frames");
        if (end < copy.offset + copy.bytes) break;
      }
    }
    join(1);
  }

  Workload workload_;
  int gpu_;
  bool can_overlap_ = false;
  bool reaches_pinned_memory_ =
      attribute_of(gpu_, cudaDevAttrCanUseHostPointerForRegisteredMem) != 0;
  std::shared_ptr<const Stream> stream_ = std::make_shared<Stream>(make_stream(workload_.urgency));
  Stream second_stream_ = make_stream(workload_.urgency);
  Event meeting_ = make_event();
  DeviceArray<Program> programs_ = upload<Program>(workload_.programs, *stream_);
  DeviceArray<std::uint64_t> state_offsets_ =
      upload<std::uint64_t>(workload_.state_offsets(), *stream_);
  std::shared_ptr<std::byte> tables_ = shared_tables(workload_.tables, gpu_, *stream_);
  DeviceArray<std::byte> states_ = make_device_array<std::byte>(workload_.state_offsets().back());
  // One is enough: the stream copies it out before reusing it.
  DeviceArray<std::byte> output_ = make_device_array<std::byte>(workload_.window_bytes);
  std::array<DeviceArray<std::byte>, 2> scratches_;
  std::shared_ptr<const DeviceBvh> bvh_ = workload_.built_scene<DeviceBvh>();
  DeviceArray<PlacedJob> jobs_ = make_device_array<PlacedJob>(workload_.window_frames);
  LiveGate gate_{workload_, gpu_slots, *stream_};
  std::shared_ptr<std::byte> blocks_done_;
  PinnedArray<int> stop_ = make_pinned_array<int>(1);
  std::vector<Slot> ring_;
  PassDivider divider_{workload_};
  std::vector<std::vector<Batch>> batches_;  // by pass
  DeviceClock clock_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Executor> make_cuda_executor(const Workload& workload, int gpu) {
  cuda::check(cudaSetDevice(gpu), "start");
  return std::make_unique<cuda::CudaExecutor>(workload, gpu);
}

}  // namespace hilsense

#include "kernels/cuda/window_queuer.h"

#include <map>
#include <mutex>
#include <utility>

#include "kernels/cuda/batcher.h"
#include "kernels/cuda/edit_kernels.h"
#include "kernels/cuda/frame_kernels.h"
#include "kernels/cuda/trace_range.h"

namespace hilsense::cuda {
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

void send(std::byte* to, const std::byte* from, std::size_t bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "send a window's frames");
}

}  // namespace

WindowQueuer::WindowQueuer(const Workload& workload, int gpu, const Stream& stream,
                           const LiveCopy* live)
    : workload_(workload),
      live_(live),
      second_stream_(make_stream(workload.urgency)),
      lanes_{stream.get(), second_stream_.get()},
      programs_(upload<Program>(workload.programs, stream)),
      state_offsets_(upload<std::uint64_t>(workload.state_offsets(), stream)),
      tables_(shared_tables(workload.tables, gpu, stream)),
      states_(make_device_array<std::byte>(workload.state_offsets().back())),
      bvh_(workload.built_scene<DeviceBvh>()) {
  check(cudaMemsetAsync(states_.get(), 0, workload.state_offsets().back(), stream.get()),
        "receive the plan");
  check(cudaStreamSynchronize(stream.get()), "receive the plan");
  const bool has_passes = workload.programs.size() > 1 && workload.scratch_bytes > 0;
  for (std::size_t i = 0; i < (has_passes ? 2 : 1); ++i) {
    scratches_.at(i) = make_device_array<std::byte>(workload.scratch_bytes);
    outputs_.at(i).bytes = make_device_array<std::byte>(workload.window_bytes);
  }
  const LoadedKernels kernels = load_kernels();
  check(kernels.status, "load the models");
  can_overlap_ = kernels.can_overlap;
}

WindowQueuer::~WindowQueuer() {
  for (cudaStream_t lane : lanes_) static_cast<void>(cudaStreamSynchronize(lane));
}

void WindowQueuer::begin(const Work& work, Slot& slot, Gate gate) {
  passes_ = divider_.divide(work);
  place_jobs(slot);
  if (cudaEvent_t free = std::exchange(outputs_[0].free, nullptr))
    check(cudaStreamWaitEvent(lanes_[0], free), "wait for an event");

  std::uint64_t bytes = 0;
  for (const Copy& copy : work.copies) bytes += copy.bytes;
  delivery_ =
      passes_.size() == 1 ? slot.delivery_of(work.copies, outputs_[0].bytes.get()) : std::nullopt;
  if (!delivery_ || bytes <= Delivery::most_bytes) return;
  const auto is_straight = [](const Copy& copy) {
    return copy.destination != nullptr || copy.bytes == RayWork::count_bytes;
  };
  const Job& job = work.jobs[0];
  const CellLayout& layout = workload_.programs[job.program].rays.layout;
  if (gate.kind == Gate::Kind::until && work.jobs.size() == 1 && work.edits.empty() &&
      layout.is_compacted && job.sector.first_strip > 0 &&
      std::ranges::all_of(work.copies, is_straight)) {
    send_sweep_ahead(work, slot);
  } else {
    delivery_.reset();
  }
}

/// The earlier sectors' records cross to the host while the last sector waits at its gate.
void WindowQueuer::send_sweep_ahead(const Work& work, const Slot& slot) {
  const TraceRange range("earlier sectors out");
  const Memory own = memory(0);
  launch_compaction(own, batches_[0][0], launcher(0));
  Delivery& delivery = delivery_.value();
  for (std::size_t i = 0; i < work.copies.size(); ++i) {
    const Copy& copy = work.copies[i];
    if (copy.destination == nullptr) continue;
    send(slot.destination_of(copy), own.output + copy.offset, copy.bytes, lanes_[0]);
    delivery.parcels.at(i).record_bytes =
        workload_.programs[work.jobs[0].program].rays.layout.record_bytes;
  }
}

void WindowQueuer::end(const Work& work, Slot& slot, Gate gate) {
  if (!delivery_) return queue_passes(work.copies, slot);
  Launcher launch = launcher(0);
  launch.overlaps = can_overlap_ && is_small();
  queue_pass(0, 0, launch);
  slot.end_with(*delivery_, launch.hurried(), gate.time_ns);
}

Memory WindowQueuer::memory(std::size_t lane) const {
  return {programs_.get(), state_offsets_.get(),    Tables{tables_.get(), live_},
          states_.get(),   outputs_[0].bytes.get(), scratches_.at(lane).get()};
}

void WindowQueuer::place_jobs(const Slot& slot) {
  batches_.resize(passes_.size());
  std::size_t placed = 0;
  bool needs_copy = false;
  for (auto batches = batches_.begin(); const Pass& pass : passes_) {
    batches->clear();
    place_in_batches(pass.jobs, workload_.programs, slot.jobs_on_host() + placed,
                     slot.jobs_on_device() + placed, *batches);
    placed += pass.jobs.size();
    for (const Batch& batch : *batches++) needs_copy |= batch.job_count > Batch::few;
  }
  if (!needs_copy) return;
  check(cudaMemcpyAsync(slot.jobs_on_device(), slot.jobs_on_host(), placed * sizeof(PlacedJob),
                        cudaMemcpyHostToDevice, lanes_[0]),
        "receive a window's jobs");
}

/// Whether the window's kernels can all wait on the GPU at once, and leave room for others.
bool WindowQueuer::is_small() const {
  std::uint64_t threads = 0;
  for (const Batch& batch : batches_[0]) {
    if (batch.most_tiles > 0) return false;
    threads += batch.threads;
  }
  return threads <= filling_threads;
}

/// Whether it touches nothing that a later window does.
bool WindowQueuer::is_self_contained(const Pass& pass) const {
  return workload_.live.empty() && pass.edits.empty() &&
         std::ranges::all_of(pass.jobs, [this](const Job& job) {
           return workload_.programs[job.program].state_bytes == 0;
         });
}

void WindowQueuer::queue_pass(std::size_t index, std::size_t lane, const Launcher& launch) const {
  for (const Batch& batch : batches_[index])
    launch_batch(memory(lane), batch, bvh_->view(), launch);
  const TraceRange range("faults");
  launch_edits(memory(lane), passes_[index].edits, launch.hurried());
}

/// On two streams in turn, so that one computes while the other's frames are being copied. If it
/// can, the next window begins beside the last pass of rays.
void WindowQueuer::queue_passes(std::span<const Copy> copies, Slot& slot) {
  const bool has_two = passes_.size() > 1;
  const bool ends_in_rays = has_two && batches_.back().back().most_tiles > 0;
  const std::size_t first_lane = has_two ? (passes_.size() + (ends_in_rays ? 0 : 1)) % 2 : 0;
  bool runs_on = has_two;
  if (has_two) join(0);
  for (std::uint64_t i = 0, begin = 0; i < passes_.size(); begin = passes_[i++].end_offset) {
    const std::size_t lane = (first_lane + i) % 2;
    runs_on &= lane == 0 || is_self_contained(passes_[i]);
    queue_pass(i, lane, launcher(lane));
    const TraceRange range("frames out");
    // A copy into the slot may span several passes.
    for (; !copies.empty() && copies[0].offset < passes_[i].end_offset;
         copies = copies.subspan(1)) {
      const Copy& copy = copies[0];
      const std::uint64_t from = std::max(copy.offset, begin);
      const std::uint64_t end = std::min(copy.offset + copy.bytes, passes_[i].end_offset);
      send(slot.destination_of(copy) + (from - copy.offset), outputs_[0].bytes.get() + from,
           end - from, lanes_.at(lane));
      if (end < copy.offset + copy.bytes) break;
    }
  }
  if (has_two) join(runs_on ? 0 : 1);
  slot.end(lanes_.at(runs_on ? 1 : 0));
  if (!runs_on) return;
  outputs_[0].free = slot.finished();
  std::swap(outputs_[0], outputs_[1]);
}

/// The other lane waits for all that the leader has been given.
void WindowQueuer::join(std::size_t leader) const {
  check(cudaEventRecord(meeting_.get(), lanes_.at(leader)), "record an event");
  check(cudaStreamWaitEvent(lanes_.at(1 - leader), meeting_.get()), "wait for an event");
}

}  // namespace hilsense::cuda

#include "sim/publish/frame_queue.h"

#include <algorithm>
#include <utility>

#include "sim/base/os/segment.h"

namespace hilsense {

std::pair<shared::ChunkRef, std::byte*> lend_for(shared::Arena& arena, std::uint32_t topic,
                                                 const PaddedSize& size) {
  constexpr std::size_t alignment = 256;  // as a GPU likes its copies
  const std::size_t first = shared::rounded_up(size.lead_bytes, alignment);
  shared::ChunkRef chunk = arena.lend(topic, first + size.bytes - size.lead_bytes);
  std::byte* first_array = chunk ? chunk->bytes.data() + first : nullptr;
  return {std::move(chunk), first_array};
}

Message::Buffer Batch::place(shared::Arena& arena, std::uint32_t topic, const PaddedSize& size) {
  auto [chunk, first_array] = lend_for(arena, topic, size);
  if (!chunk) return allocate(size.bytes, size.lead_bytes);
  return {{first_array - size.lead_bytes, size.bytes}, 0, std::move(chunk)};
}

Message::Buffer Batch::allocate(std::size_t bytes, std::size_t lead_bytes) {
  if (!memory_) memory_ = std::make_unique<std::pmr::monotonic_buffer_resource>(512);
  const std::size_t skip = shared::rounded_up(lead_bytes, shared::record_alignment) - lead_bytes;
  auto* start = static_cast<std::byte*>(memory_->allocate(skip + bytes, shared::record_alignment));
  std::fill_n(start, skip, std::byte{});
  return {{start, skip + bytes}, static_cast<std::uint32_t>(skip)};
}

FrameQueue::~FrameQueue() {
  take_in();
  runs_.clear_and_dispose(std::default_delete<Run>());
  free_spent();
}

void FrameQueue::push(Batch batch, std::int64_t horizon_ns, Batch delayed) {
  Run* top = nullptr;
  Run* bottom = nullptr;
  for (Batch* part : {&delayed, &batch}) {
    if (part->frames.empty()) continue;
    for (const Frame& frame : part->frames) pushed_bytes_ += frame.bytes;
    top = new Run{{}, std::move(*part), batches_++, 0, top};
    if (bottom == nullptr) bottom = top;
  }
  if (top != nullptr) put_on(incoming_, *top, *bottom);
  horizon_ns_ = horizon_ns;
  releaser_.notify();
  free_spent();
}

bool FrameQueue::take_in() {
  if (incoming_ == nullptr) return false;
  is_taking_in_.store(true, std::memory_order_relaxed);
  for (Run* run = incoming_.exchange(nullptr); run != nullptr; run = run->below) runs_.insert(*run);
  note_front();
  is_taking_in_.store(false, std::memory_order_release);
  return true;
}

void FrameQueue::pop() {
  Run& run = *runs_.begin();
  popped_bytes_.store(popped_bytes_.load(std::memory_order_relaxed) + run.head().bytes,
                      std::memory_order_relaxed);
  run.head().message = {};
  if (++run.next == run.batch.frames.size()) {
    runs_.erase(runs_.begin());
    put_on(spent_, run, run);
  } else if (runs_.size() > 1 && *std::next(runs_.begin()) < run) {
    runs_.erase(runs_.begin());
    runs_.insert(run);
  }
  note_front();
}

void FrameQueue::put_on(std::atomic<Run*>& stack, Run& top, Run& bottom) {
  for (bottom.below = stack; !stack.compare_exchange_weak(bottom.below, &top);) {
  }
}

void FrameQueue::free_spent() {
  for (Run* run = spent_.exchange(nullptr); run != nullptr;) delete std::exchange(run, run->below);
}

}  // namespace hilsense

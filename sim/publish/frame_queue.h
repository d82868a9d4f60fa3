#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <vector>

#include <boost/intrusive/set.hpp>

#include "kernels/host/host_clock.h"
#include "sim/base/os/notifier.h"
#include "sim/transport/shared/message.h"
#include "sim/wire/padding.h"

namespace hilsense {

/// An encoded frame that waits for its deadline. One that is withheld waits too, to be counted
/// then.
struct Frame {
  enum class Fate : std::uint8_t { sent, duplicate, injected_loss, dropped_stale, skipped };

  std::uint32_t topic = 0;  // among its releaser's rules
  std::int64_t due_ns = 0;  // simulated
  Message message{};
  std::size_t bytes = 0;  // of memory
  Fate fate = Fate::sent;
  bool is_stale = false;
  std::uint64_t skipped = 0;  // how many frames it stands for, if that is its fate
};

/// A chunk for a message of up to that size, or null, and the place of its first array.
std::pair<shared::ChunkRef, std::byte*> lend_for(shared::Arena& arena, std::uint32_t topic,
                                                 const PaddedSize& size);

/// Frames in the order in which they are due, with the memory of those that have no chunk.
class Batch {
 public:
  /// Memory for a message, such that the array which begins `lead_bytes` into it is aligned.
  Message::Buffer allocate(std::size_t bytes, std::size_t lead_bytes);
  /// The same in a chunk, if the topic is large and its arena has one.
  Message::Buffer place(shared::Arena& arena, std::uint32_t topic, const PaddedSize& size);

  std::vector<Frame> frames;

 private:
  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_;
};

/// Carries frames from the thread that produces them to the thread that releases them, and merges
/// batches whose deadlines overlap. The releaser takes no lock, and hands spent batches back to be
/// freed.
class FrameQueue {
 public:
  /// It takes no further batch once it holds `most_bytes`.
  FrameQueue(Notifier& releaser, std::size_t most_bytes)
      : releaser_(releaser), most_bytes_(most_bytes) {}
  FrameQueue(const FrameQueue&) = delete;
  FrameQueue& operator=(const FrameQueue&) = delete;
  ~FrameQueue();

  // For the producer

  /// Frames that wait for earlier ones to be produced never count as filling it.
  bool has_room() const {
    return pushed_bytes_ - popped_bytes_ < most_bytes_ ||
           (incoming_ == nullptr && !is_taking_in_ && front_ns_ > horizon_ns_);
  }
  /// Also promises that no later batch has a frame that is due before `horizon_ns`. The releaser
  /// gets both batches at once, or in a run that is late the one would overtake the other.
  void push(Batch batch, std::int64_t horizon_ns, Batch delayed = {});

  // For the releaser

  /// Read it before `take_in`.
  std::int64_t horizon_ns() const { return horizon_ns_; }
  /// Says whether there was anything.
  bool take_in();
  /// When the first frame is due: `never` without one.
  std::int64_t front_ns() const { return front_ns_.load(std::memory_order_relaxed); }
  Frame& front() { return runs_.begin()->head(); }
  void pop();

 private:
  /// What is left of a batch.
  struct Run : boost::intrusive::set_base_hook<> {
    Batch batch;
    std::uint64_t number = 0;
    std::size_t next = 0;
    Run* below = nullptr;  // on a stack

    Frame& head() { return batch.frames[next]; }
    bool operator<(const Run& other) const {
      return std::pair(batch.frames[next].due_ns, number) <
             std::pair(other.batch.frames[other.next].due_ns, other.number);
    }
  };

  /// The chain from `top` down to `bottom`.
  static void put_on(std::atomic<Run*>& stack, Run& top, Run& bottom);
  void free_spent();
  void note_front() {
    front_ns_.store(runs_.empty() ? never : front().due_ns, std::memory_order_release);
  }

  Notifier& releaser_;
  std::size_t most_bytes_;
  std::size_t pushed_bytes_ = 0;
  std::uint64_t batches_ = 0;

  alignas(64) std::atomic<Run*> incoming_ = nullptr;
  std::atomic<std::int64_t> horizon_ns_ = 0;

  alignas(64) std::atomic<Run*> spent_ = nullptr;
  std::atomic<bool> is_taking_in_ = false;
  std::atomic<std::int64_t> front_ns_ = never;
  std::atomic<std::size_t> popped_bytes_ = 0;
  boost::intrusive::set<Run> runs_;
};

}  // namespace hilsense

#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

#include <zmq.hpp>

namespace hilsense {

/// An encoded frame that waits for its deadline.
struct Frame {
  std::uint32_t sensor = 0;
  std::int64_t due_ns = 0;  // simulated
  zmq::message_t message;
};

/// One window's frames, in the order in which they are due.
struct Batch {
  std::vector<Frame> frames;
  std::size_t bytes = 0;
};

/// Carries batches from the thread that produces them to the thread that releases them.
class FrameQueue {
 public:
  /// It takes no further batch once it holds this much.
  static constexpr std::size_t most_bytes = 64'000'000;

  bool has_room() const {
    const std::scoped_lock lock(mutex_);
    return bytes_ < most_bytes;
  }

  void push(Batch batch) {
    change([&] {
      bytes_ += batch.bytes;
      batches_.push_back(std::move(batch));
    });
  }

  /// Says that no more will come.
  void close() {
    change([this] { is_closed_ = true; });
  }

  /// An empty batch if there is none.
  Batch pop() {
    const std::scoped_lock lock(mutex_);
    if (batches_.empty()) return {};
    Batch batch = std::move(batches_.front());
    batches_.pop_front();
    bytes_ -= batch.bytes;
    return batch;
  }

  bool is_exhausted() const {
    const std::scoped_lock lock(mutex_);
    return is_closed_ && batches_.empty();
  }

  void wait_for_batch(std::int64_t patience_ns) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::nanoseconds(patience_ns),
                      [this] { return is_closed_ || !batches_.empty(); });
  }

 private:
  template <class Change>
  void change(Change apply) {
    {
      const std::scoped_lock lock(mutex_);
      apply();
    }
    changed_.notify_one();
  }

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> batches_;
  std::size_t bytes_ = 0;
  bool is_closed_ = false;
};

}  // namespace hilsense

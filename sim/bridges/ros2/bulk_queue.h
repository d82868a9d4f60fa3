#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

#include "sim/base/os/tuning.h"
#include "sim/client/delivery.h"

namespace hilsense::bridges::ros2 {

/// Has large frames dealt with on another thread, so that small ones do not wait behind them.
class BulkQueue {
 public:
  using Work = std::function<void(const Delivery& frame, std::int64_t start_unix_ns)>;

  explicit BulkQueue(Work work)
      : worker_(std::async(std::launch::async, &BulkQueue::serve, this, std::move(work))) {}
  ~BulkQueue() { close(); }

  /// With no room, it waits if it `is_lossless`, and otherwise drops the oldest frame.
  void add(Delivery frame, std::int64_t start_unix_ns, bool is_lossless) {
    constexpr std::size_t most_bytes = 128'000'000;
    std::unique_lock lock(mutex_);
    if (is_lossless) changed_.wait(lock, [&] { return bytes_ < most_bytes || is_closed_; });
    for (; bytes_ >= most_bytes; ++dropped_) pop();
    bytes_ += frame.bytes.size();
    frames_.emplace_back(std::move(frame), start_unix_ns);
    changed_.notify_all();
  }

  /// Works off the rest, and gives how many were dropped. Throws what the work threw.
  std::uint64_t finish() {
    close();
    worker_.get();
    return dropped_;
  }

 private:
  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

  std::pair<Delivery, std::int64_t> pop() {
    auto first = std::move(frames_.front());
    frames_.pop_front();
    bytes_ -= first.first.bytes.size();
    changed_.notify_all();
    return first;
  }

  void serve(const Work& work) try {
    set_up_thread("ros2 bulk");
    for (;;) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return is_closed_ || !frames_.empty(); });
      if (frames_.empty()) return;
      const auto next = pop();
      lock.unlock();
      work(next.first, next.second);
    }
  } catch (...) {
    close();
    throw;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<Delivery, std::int64_t>> frames_;
  std::size_t bytes_ = 0;
  std::uint64_t dropped_ = 0;
  bool is_closed_ = false;
  std::future<void> worker_;
};

}  // namespace hilsense::bridges::ros2

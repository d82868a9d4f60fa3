#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "sim/bridges/mavlink/messages.h"

namespace hilsense::bridges::mavlink {

/// What the line's thread has heard from the autopilot, for the thread that steps the run.
class Autopilot {
 public:
  struct Heard {
    Controls controls;
    std::uint64_t count = 0;
  };

  void hear(const Controls& controls) {
    {
      const std::scoped_lock lock(mutex_);
      heard_ = {controls, heard_.count + 1};
    }
    news_.notify_one();
  }

  /// Its outputs end with it, and whoever comes next begins with a new handshake.
  void depart() { hear({}); }

  Heard latest() const {
    const std::scoped_lock lock(mutex_);
    return heard_;
  }

  /// False if nothing follows the first `count` messages in time.
  bool await_after(std::uint64_t count, std::int64_t timeout_ns) {
    std::unique_lock lock(mutex_);
    return news_.wait_for(lock, std::chrono::nanoseconds(timeout_ns),
                          [&] { return heard_.count > count; });
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable news_;
  Heard heard_;
};

}  // namespace hilsense::bridges::mavlink

#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "sim/plan/plan.h"
#include "sim/process/unique_id.h"
#include "sim/runtime/backend.h"
#include "sim/runtime/timeline.h"
#include "sim/transport/start_gate.h"

namespace hilsense {

/// Tells every thread of a run to stop, and keeps the first failure.
class Halt {
 public:
  void request() { is_requested_ = true; }
  bool is_requested() const { return is_requested_; }

  /// Runs `work`, and halts the run if it throws.
  template <class Work>
  void on_failure_of(Work work) {
    try {
      work();
    } catch (const std::exception& failure) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = failure.what();
      request();
    }
  }

  std::optional<std::string> error() const {
    const std::scoped_lock lock(mutex_);
    return error_;
  }

 private:
  std::atomic<bool> is_requested_ = false;
  mutable std::mutex mutex_;
  std::optional<std::string> error_;
};

/// What the lanes of one run share.
struct RunState {
  const Plan& plan;
  const RunOptions options;
  const Backend backend;
  const std::atomic<bool>& interrupted;
  const std::uint64_t run_id = unique_id();
  Timeline timeline{0, options.speed};  // its zero is set before the first frame is produced
  StartGate gate{options.wait_for, options.awaited_client, plan.endpoints.size()};
  Halt halt{};
};

}  // namespace hilsense

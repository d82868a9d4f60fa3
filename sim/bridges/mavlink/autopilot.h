#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "sim/bridges/mavlink/messages.h"

namespace hilsense::bridges::mavlink {

/// The autopilot's side of the lockstep handshake, as the line's thread hears it. PX4 sends no
/// controls until it has had sensors for a while, nor while its IMU is out, so a step waits only
/// for an autopilot that has been answering.
class Autopilot {
 public:
  struct Heard {
    Controls controls;
    std::uint64_t count = 0;
  };

  void hear(const Controls& controls);
  /// Its outputs end with it, and whoever comes next begins with a new handshake.
  void depart() { hear({}); }

  Heard latest() const;
  bool is_locked() const;
  /// While locked, waits for the controls that follow the first `count` and answer the HIL_SENSOR
  /// of `clock_ns`. It asks `gives_up` after each tenth of a second.
  void await_answer(std::uint64_t count, std::int64_t clock_ns, std::int64_t timeout_ns,
                    const std::function<bool()>& gives_up);
  std::uint64_t timeouts() const { return timeouts_; }

 private:
  mutable std::mutex mutex_;
  std::condition_variable news_;
  Heard heard_;
  int misses_left_ = 0;        // in a row, before the lock is given up
  bool echoes_clock_ = false;  // its stamps then tell a step's own answer from a late one
  std::uint64_t timeouts_ = 0;
};

}  // namespace hilsense::bridges::mavlink

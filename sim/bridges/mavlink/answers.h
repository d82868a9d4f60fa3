#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "sim/bridges/autopilot/controls.h"

namespace hilsense::bridges::mavlink {

/// What an autopilot has sent, on its way from the line's thread to the one that steps the run.
class Answers {
 public:
  struct Answer {
    Controls controls;
    bool is_departure = false;
  };

  void add(const Answer& answer);
  bool is_empty() const;
  /// The oldest. While it waits, it asks `gives_up` after each tenth of a second.
  std::optional<Answer> take(std::int64_t patience_ns, const std::function<bool()>& gives_up);

 private:
  mutable std::mutex mutex_;
  std::condition_variable news_;
  std::deque<Answer> queue_;
};

}  // namespace hilsense::bridges::mavlink

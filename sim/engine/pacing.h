// When work on a window starts. When its frames leave is the releaser's business alone.
#pragma once

#include "kernels/executor.h"
#include "sim/engine/backend.h"
#include "sim/publish/options.h"
#include "sim/publish/simulation_clock.h"
#include "sim/wire/timeline.h"

namespace hilsense {

/// The simulated time that a window should span. Live sensors have no look-ahead.
std::int64_t window_span_ns(const Backend& backend, double speed, std::int64_t look_ahead_ns = 0);

/// The next thing to queue on an executor.
struct Launch {
  std::int64_t submit_ns = 0;  // host time at which to queue it
  std::int64_t start_ns = 0;   // host time before which its work does not begin
  Gate gate{};
  bool is_only_a_sleep = false;          // the window itself comes later
  std::int64_t limit_ns = never;         // simulated time at which the window must end
  Timeline timeline{0, 0};               // that it follows
  std::int64_t timeline_end_ns = never;  // where a pause or another pace takes over
};

class Pacing {
 public:
  /// Live sensors have no look-ahead: their work starts as their samples are taken.
  Pacing(Pacer pacer, const SharedClock& clock, bool is_live)
      : pacer_(pacer), clock_(clock), horizon_(clock.horizon), is_live_(is_live) {}

  /// For the window that starts at `due_ns`, in simulated time.
  Launch plan(std::int64_t due_ns, std::int64_t lead_ns, std::int64_t now_ns);
  void on_submitted(const Launch& launch);

  /// How often to look at a window that has begun.
  std::int64_t poll_interval_ns() const;

 private:
  Pacer pacer_;
  SharedClock::View clock_;
  const Horizon& horizon_;
  bool is_live_;
  std::int64_t slept_ns_ = 0;  // what device-sleep has asked for so far
};

}  // namespace hilsense

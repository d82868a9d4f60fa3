#pragma once

#include <atomic>
#include <cstdint>
#include <deque>

#include "kernels/host/host_clock.h"
#include "sim/wire/timeline.h"

namespace hilsense {

/// How far one endpoint has come, in simulated time. Its releaser writes it.
struct alignas(64) EndpointProgress {
  /// Every frame that is due before this has been dealt with.
  std::atomic<std::int64_t> done_before_ns = 0;
  /// The latest deadline of the frames that it has begun to release.
  std::atomic<std::int64_t> latest_ns = -1;
};

/// How far a run has really come, and how far beyond that any part of it may go.
///
/// Faster than real time, the clock may be far ahead of the machine, or there is no clock. So no
/// frame is computed or sent more than a short lead ahead of the slowest endpoint, which keeps the
/// endpoints together and lets a request take effect soon.
class Horizon {
 public:
  /// How often `remember` must be called.
  static constexpr std::int64_t interval_ns = 20 * millisecond;
  /// How often one that the horizon holds back should look again, in real time.
  static constexpr std::int64_t retry_ns = 200 * microsecond;
  /// In simulated time. It is enough to compute a sweep while the one before it is being sent.
  static constexpr std::int64_t least_lead_ns = 200 * millisecond;

  struct Reach {
    std::int64_t end_ns = never;
    std::int64_t lead_ns = 0;  // over the slowest endpoint
  };

  /// At real time or slower, an endpoint that is overloaded must not delay another.
  static bool binds(const Timeline& timeline) { return !timeline.is_paced() || timeline.speed > 1; }

  /// Before the threads start.
  EndpointProgress& add_endpoint() { return endpoints_.emplace_back(); }

  // For the thread that watches the run
  void remember();

  // For any thread
  /// The other processes of a shared run count as one more endpoint.
  void set_peers_done(std::int64_t before_ns) { peers_done_ns_ = before_ns; }
  std::int64_t own_done_before_ns() const;
  std::int64_t done_before_ns() const;
  std::int64_t latest_ns() const;
  /// The lead is what the run has lately covered in an interval, plus in `look_ahead_ns` of real
  /// time. It thus grows until it no longer slows the run down.
  Reach reach(std::int64_t look_ahead_ns = 0) const;

 private:
  std::deque<EndpointProgress> endpoints_;
  std::int64_t recent_ns_ = 0;
  std::atomic<std::int64_t> earlier_ns_ = 0;  // `done_before_ns`, one or two intervals ago
  std::atomic<std::int64_t> peers_done_ns_ = never;
};

}  // namespace hilsense

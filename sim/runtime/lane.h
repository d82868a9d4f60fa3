#pragma once

#include <thread>

#include <hilsense/v1/run.pb.h>

#include "sim/runtime/producer.h"
#include "sim/runtime/releaser.h"
#include "sim/runtime/run_state.h"
#include "sim/transport/publisher.h"

namespace hilsense {

/// One endpoint with its own executor, queue, socket and threads, so that its sensors cannot delay
/// those of another. Call `prepare`, `open`, `start` and `close` in that order.
class Lane {
 public:
  /// Binds the socket.
  Lane(const EndpointPlan& endpoint, RunState& run);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  /// Allocates everything and rehearses a window, so that nothing is done for the first time later.
  void prepare();
  /// Starts to answer subscribers.
  void open();
  /// Starts to produce frames, on the run's timeline.
  void start();
  /// Lets the socket linger with the posted end message, and then ends its thread.
  void close() { is_closing_ = true; }

  /// Whether it has sent its last frame.
  bool is_done() const { return is_done_; }
  Publisher& publisher() { return publisher_; }
  const SensorGroup& sensors() const { return planner_.sensors(); }
  const Tally& tally(std::size_t sensor) const { return releaser_.tally(sensor); }
  v1::Pacing pacing() const;

 private:
  void produce();
  void release();

  RunState& run_;
  WindowPlanner planner_;
  MessagePool pool_;
  Publisher publisher_;
  FrameQueue queue_;
  Releaser releaser_;
  Lead lead_;
  std::unique_ptr<Executor> executor_;
  std::atomic<double> clock_drift_ppm_ = 0;
  std::atomic<bool> is_done_ = false;
  std::atomic<bool> is_closing_ = false;
  std::jthread producing_;
  std::jthread releasing_;
};

}  // namespace hilsense

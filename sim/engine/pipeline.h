#pragma once

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "hilsense/v1/run.pb.h"
#include "sim/engine/backend.h"
#include "sim/engine/producer.h"
#include "sim/publish/endpoint.h"

namespace hilsense {

/// Those of an endpoint's sensors that share an executor, with the thread that drives it. They are
/// all scripted, or all live and of one `urgency_of`. Call `prepare` and then `start`.
class Pipeline {
 public:
  /// `topics` picks its sensors from those of the endpoint.
  Pipeline(const Plan& plan, RunState& run, Inputs& inputs, Backend backend, Endpoint& endpoint,
           const SensorGroup& on_endpoint, const std::vector<std::uint32_t>& topics);

  /// Allocates everything and rehearses a window, so that nothing is done for the first time later.
  /// Call it on a thread of its own, whose priority it may lower.
  void prepare();
  /// Starts to produce frames, on the run's clock.
  void start();
  v1::Pacing pacing() const;

 private:
  /// Whether it should make way for other threads: it computes ahead of its deadlines, or would
  /// keep the cores from a live scalar sensor for milliseconds.
  bool can_wait() const {
    if (!run_.options.is_paced() || backend_.pacer == Pacer::device_sleep) return false;
    return !planner_.is_live() || (!backend_.gpu && planner_.sensors()[0]->program.rays.exists());
  }
  Cores cores() const;
  void produce();

  const Plan& plan_;
  RunState& run_;
  Backend backend_;
  std::string endpoint_;
  WindowPlanner planner_;
  LookAhead look_ahead_;
  std::size_t queue_bytes_;
  FrameQueue& queue_;
  WindowEncoder encoder_;
  std::unique_ptr<Executor> executor_;
  Notifier notifier_;
  std::atomic<double> clock_drift_ppm_ = 0;
  std::jthread producing_;
};

}  // namespace hilsense

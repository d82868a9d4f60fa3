#pragma once

#include <atomic>
#include <deque>
#include <optional>

#include "sim/engine/pipeline.h"
#include "sim/engine/plants/plant_runner.h"
#include "sim/publish/broadcast.h"
#include "sim/run/control/server.h"
#include "sim/run/shards/replica.h"

namespace hilsense {

/// Those of an endpoint's sensors that can share an executor.
struct PipelineGroup {
  Backend backend;
  std::vector<std::uint32_t> topics;  // their places on the endpoint
};

std::vector<PipelineGroup> pipeline_groups(const SensorGroup& on_endpoint, const Backend& backend);
Endpoint::Settings settings_of(const Plan& plan, const EndpointPlan& endpoint,
                               const Backend& backend);

/// One run of a plan.
class Simulation final : private FrameSource {
 public:
  /// Binds every endpoint and prepares every pipeline. The plan and the flag must outlive it.
  /// With a `team` the plan is one share of a run, and it also waits until they are all ready.
  Simulation(const Plan& plan, const RunOptions& options, const Backend& backend,
             const std::atomic<bool>& interrupted, Team* team = nullptr);
  ~Simulation() override { run_.halt.request(); }

  const v1::Describe& description() const { return description_; }

  /// Returns when the last frame is out, the flag is set or something fails. The sockets then
  /// linger until the simulation is destroyed.
  v1::End run();

  // For any thread
  void fail(const std::string& cause) {
    run_.halt.on_failure_of([&] { throw std::runtime_error(cause); });
  }
  bool has_started() const { return run_.has_started; }
  bool has_ended() const { return run_.halt.is_requested(); }
  std::int64_t now_ns() const { return broadcast_.simulated_now_ns(); }

 private:
  std::int64_t lead_ns() const override;
  void start() override;
  void stop() override;
  std::uint64_t frames_due_before(std::size_t topic, std::int64_t time_ns) const override;
  void add_stats(v1::Stats& stats) const override;
  bool is_done() const override { return !plants_ || plants_->is_done(); }

  const Plan& plan_;
  RunState run_;
  Inputs inputs_;
  Broadcast broadcast_;
  std::unique_ptr<Replicas> replicas_;
  std::deque<Pipeline> pipelines_;
  std::optional<PlantRunner> plants_;
  std::optional<Controller> controller_;
  std::optional<ControlServer> server_;
  std::optional<Replica> replica_;
  v1::Describe description_;
};

}  // namespace hilsense

#pragma once

#include <deque>

#include <hilsense/v1/run.pb.h>

#include "sim/runtime/lane.h"

namespace hilsense {

/// One run of a plan: it sets time zero, watches the lanes and writes the reserved topics.
class Simulation {
 public:
  /// Binds every endpoint and prepares every lane. The plan and the flag must outlive it.
  Simulation(const Plan& plan, const RunOptions& options, const Backend& backend,
             const std::atomic<bool>& interrupted);

  const v1::Describe& description() const { return description_; }

  /// Returns when the last frame is out, the flag is set or something fails. The sockets then
  /// linger until the simulation is destroyed.
  v1::End run();

 private:
  using Counts = google::protobuf::RepeatedPtrField<v1::TopicCounts>;

  void start();
  void watch();
  v1::End finish();
  bool are_lanes_done() const;
  /// `stopped_ns` is the host time at which the run was cut short, if it was.
  Counts counts(std::optional<std::int64_t> stopped_ns) const;
  std::int64_t simulated_now_ns() const;
  std::string encode(const google::protobuf::Message& body) const;
  void post_description();
  void post_stats();

  RunState run_;
  std::deque<Lane> lanes_;
  v1::Describe description_;
};

}  // namespace hilsense

#pragma once

#include "sim/bridges/autopilot/actuator_publisher.h"
#include "sim/bridges/autopilot/controls.h"
#include "sim/bridges/autopilot/vehicle.h"
#include "sim/client/control_link.h"

namespace hilsense::bridges {

/// Where an autopilot's outputs go: to the topic `actuators/`, to the run's journal, and to the
/// variable that drives the vehicle.
class Outputs {
 public:
  /// Throws InputError if it cannot bind, or has no way to write the variable.
  Outputs(const std::string& endpoint, const Session& session, const Vehicle& vehicle);

  ActuatorPublisher& topic() { return topic_; }

  /// At once, in a run that the bridge does not step. For one thread.
  void pass_on(const Controls& controls, std::int64_t time_ns);
  /// Publishes them, and leaves the rest to the step. Those that are held are not written again.
  void add_to(v1::Step& step, const Controls& controls, std::int64_t time_ns,
              std::int64_t next_time_ns, bool is_held);
  /// Outputs that a variable missed, because the run did not take them in time.
  std::uint64_t lost() const { return variable_ ? lost_.load() : 0; }

 private:
  void describe(const Controls& controls, v1::Write& write) const;

  std::optional<VariableElements> variable_;
  ActuatorPublisher topic_;
  std::optional<ControlLink> link_;
  std::atomic<std::uint64_t> lost_ = 0;
};

}  // namespace hilsense::bridges

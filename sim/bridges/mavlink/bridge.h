#pragma once

#include "sim/bridges/mavlink/translator.h"
#include "sim/bridges/session.h"

namespace hilsense::bridges {

struct MavlinkSettings {
  int baud = 0;  // zero paces nothing
  std::string actuator_endpoint;
  bool steps_run = false;
  double most_speed = 1;  // while it steps the run; zero sets no limit
  std::int64_t step_timeout_ns = 100 * millisecond;
};

/// Acts as an autopilot's simulator until the run ends.
void bridge_mavlink(const Session& session, const mavlink::Vehicle& vehicle,
                    std::unique_ptr<Port> port, const MavlinkSettings& settings);

}  // namespace hilsense::bridges

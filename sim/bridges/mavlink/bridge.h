#pragma once

#include "sim/bridges/mavlink/lockstep.h"

namespace hilsense::bridges {

struct MavlinkSettings {
  int baud = 0;  // zero paces nothing
  std::string actuator_endpoint;
  std::optional<mavlink::Stepping> stepping;  // if the bridge steps the run
};

/// Acts as an autopilot's simulator until the run ends.
void bridge_mavlink(const Session& session, const mavlink::Vehicle& vehicle,
                    std::unique_ptr<Port> port, const MavlinkSettings& settings);

}  // namespace hilsense::bridges

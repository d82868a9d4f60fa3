#pragma once

#include "sim/bridges/autopilot/stepper.h"
#include "sim/bridges/mavlink/translator.h"

namespace hilsense::bridges {

struct MavlinkSettings : AutopilotSettings {
  int baud = 0;  // zero paces nothing
  mavlink::ReachOverride reach;
  std::optional<std::string> relay;
};

/// Acts as an autopilot's simulator until the run ends.
void bridge_mavlink(const Session& session, const Vehicle& vehicle, std::unique_ptr<Port> port,
                    const MavlinkSettings& settings);

}  // namespace hilsense::bridges

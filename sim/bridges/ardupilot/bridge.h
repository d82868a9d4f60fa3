#pragma once

#include "sim/bridges/autopilot/stepper.h"

namespace hilsense::bridges {

/// Throws InputError for a vehicle that ArduPilot's JSON back end cannot be given.
void check_ardupilot(const Vehicle& vehicle);

/// Acts as that back end's simulator until the run ends. The port is one that listens.
void bridge_ardupilot(const Session& session, const Vehicle& vehicle, std::unique_ptr<Port> port,
                      const AutopilotSettings& settings);

}  // namespace hilsense::bridges

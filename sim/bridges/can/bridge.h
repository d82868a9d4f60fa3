#pragma once

#include "sim/bridges/can/link.h"

namespace hilsense::bridges {

/// Sends and receives the bus's messages until the run ends.
void bridge_can(const Session& session, const can::Bus& bus, can::Link::Kind kind,
                std::unique_ptr<Port> port);

}  // namespace hilsense::bridges

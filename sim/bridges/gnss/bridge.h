#pragma once

#include "sim/bridges/session.h"

namespace hilsense::bridges {

/// These act as a receiver until the run ends. A `baud` of zero paces nothing.
void bridge_nmea(const Session& session, const Source& receiver, std::unique_ptr<Port> port,
                 int baud);
void bridge_ubx(const Session& session, const Source& receiver, std::unique_ptr<Port> port,
                int baud);

}  // namespace hilsense::bridges

#pragma once

#include "sim/bridges/lidar/packetiser.h"
#include "sim/bridges/session.h"

namespace hilsense::bridges {

/// Sends each packet one sweep after its last firing, until the run ends.
void bridge_lidar(const Session& session, const Source& lidar, lidar::Packetiser& packetiser,
                  std::unique_ptr<Port> port);

/// Writes the packets to a pcap file instead, stamped with the simulated UTC.
void capture_lidar(const Session& session, const Source& lidar, lidar::Packetiser& packetiser,
                   const std::string& path, bool may_replace);

}  // namespace hilsense::bridges

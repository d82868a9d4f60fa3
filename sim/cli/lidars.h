// The protocols of `bridge` that send a lidar's packets.
#pragma once

#include "sim/cli/protocols.h"

namespace hilsense::cli {

inline constexpr const char* velodyne_address = "udp://127.0.0.1:2368";
inline constexpr const char* ouster_address = "udp://127.0.0.1:7502";

Protocol velodyne_protocol();
Protocol ouster_protocol();

}  // namespace hilsense::cli

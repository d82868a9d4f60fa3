// The protocols of `bridge` that lead to an autopilot.
#pragma once

#include "sim/cli/protocols.h"

namespace hilsense::cli {

inline constexpr const char* mavlink_address = "tcp://127.0.0.1:4560";
inline constexpr const char* ardupilot_address = "udp://127.0.0.1:9002";

Protocol mavlink_protocol();
Protocol ardupilot_protocol();
Options autopilot_options();

}  // namespace hilsense::cli

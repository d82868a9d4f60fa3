// Linux's own CAN interfaces, which carry one frame in each datagram.
#pragma once

#include <optional>

#include "sim/bridges/bytes.h"
#include "sim/bridges/can/frame.h"
#include "sim/bridges/line/port.h"

namespace hilsense::bridges::can {

/// Throws InputError if there is no such interface, it is down, or it cannot carry FD frames that
/// are needed.
std::unique_ptr<Port> open_interface(const std::string& name, bool needs_fd);

Bytes datagram_of(const Frame& frame);
/// Nothing for a remote or an error frame.
std::optional<Frame> frame_of(ByteSpan datagram);

}  // namespace hilsense::bridges::can

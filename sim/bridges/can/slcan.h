// CAN as lines of text, as serial adapters speak it. FD frames are written as CANable's are.
#pragma once

#include <functional>
#include <string>

#include "sim/bridges/bytes.h"
#include "sim/bridges/can/frame.h"

namespace hilsense::bridges::can {

Bytes slcan_line(const Frame& frame);

/// What makes an adapter join the bus. Throws InputError for a rate that it has no code for.
Bytes slcan_setup(const Bitrates& bitrates);

class SlcanParser {
 public:
  /// A line that is no frame is a command, unless it is malformed.
  void feed(ByteSpan bytes, const std::function<void(const Frame&)>& on_frame,
            const std::function<void(char)>& on_command);
  void reset() { line_.clear(); }
  std::uint64_t malformed() const { return malformed_; }

 private:
  std::string line_;
  std::uint64_t malformed_ = 0;
};

}  // namespace hilsense::bridges::can

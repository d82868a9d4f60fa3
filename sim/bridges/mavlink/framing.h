// MAVLink frames: version 2 out, and either version in.
#pragma once

#include <optional>

#include "sim/bridges/scanner.h"

namespace hilsense::bridges::mavlink {

struct Type {
  std::uint32_t id;
  std::uint8_t crc_extra;  // a digest of the message's definition
};

inline constexpr Type heartbeat{0, 50};
inline constexpr Type command_long{76, 152};
inline constexpr Type hil_actuator_controls{93, 47};
inline constexpr Type hil_sensor{107, 108};
inline constexpr Type hil_gps{113, 124};
inline constexpr Type hil_optical_flow{114, 237};
inline constexpr Type hil_state_quaternion{115, 4};
inline constexpr Type distance_sensor{132, 85};

inline constexpr std::size_t longest_frame = 280;
inline constexpr std::size_t most_pending = longest_frame + 8;  // with most of another header

class Framer {
 public:
  Bytes frame(Type type, ByteSpan payload);

 private:
  std::uint8_t sequence_ = 0;
};

struct Message {
  std::uint32_t id;
  ByteSpan payload;  // its trailing zeros may have been cut
  ByteSpan frame{};
};

/// Takes any bytes at all, in pieces of any size. Signatures are passed over, not checked.
class Parser {
 public:
  template <class Take>
  void feed(ByteSpan bytes, Take take) {
    scanner_.feed(bytes, [&](ByteSpan frame) { take(message_in(frame)); });
  }

  /// For when the sender has fallen silent: gives up waiting to see what follows the last frame.
  template <class Take>
  void settle(Take take) {
    scanner_.scan(measure_alone, [&](ByteSpan frame) { take(message_in(frame)); });
  }

  void reset() { scanner_.reset(); }
  std::uint64_t skipped() const { return scanner_.skipped(); }
  /// Never above `most_pending`.
  std::size_t pending() const { return scanner_.pending(); }

 private:
  static std::optional<std::size_t> measure(ByteSpan bytes);
  static std::optional<std::size_t> measure_alone(ByteSpan bytes);
  static Message message_in(ByteSpan frame);

  Scanner scanner_{measure};
};

}  // namespace hilsense::bridges::mavlink

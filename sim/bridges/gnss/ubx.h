// u-blox's binary protocol.
#pragma once

#include <optional>

#include "sim/bridges/gnss/fix.h"

namespace hilsense::bridges::ubx {

/// The class in the high byte, and the id in the low.
enum Type : std::uint16_t {
  nav_dop = 0x0104,
  nav_pvt = 0x0107,
  nav_eoe = 0x0161,
  ack_nak = 0x0500,
  ack_ack = 0x0501,
  cfg_prt = 0x0600,
  cfg_msg = 0x0601,
  cfg_rst = 0x0604,
  cfg_rate = 0x0608,
  cfg_valset = 0x068A,
  cfg_valget = 0x068B,
  mon_ver = 0x0A04,
};

inline constexpr std::size_t header_bytes = 6;
inline constexpr std::size_t longest_payload = 1024;  // that is read; 64 settings take 772

Bytes frame(Type type, ByteSpan payload);
/// For a Scanner.
std::optional<std::size_t> measure_frame(ByteSpan bytes);

inline Type type_of(ByteSpan frame) { return static_cast<Type>(frame[2] << 8 | frame[3]); }
inline ByteSpan payload_of(ByteSpan frame) {
  return frame.subspan(header_bytes, frame.size() - header_bytes - 2);
}

/// NAV-DOP, NAV-PVT and NAV-EOE.
Bytes epoch(const Fix& fix);

}  // namespace hilsense::bridges::ubx

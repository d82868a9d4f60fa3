// u-blox's binary protocol.
#pragma once

#include <optional>

#include "sim/bridges/gnss/fix.h"

namespace hilsense::bridges::ubx {

/// The class in the high byte, and the id in the low.
enum Type : std::uint16_t {
  nav_status = 0x0103,
  nav_dop = 0x0104,
  nav_pvt = 0x0107,
  nav_hpposllh = 0x0114,
  nav_timegps = 0x0120,
  nav_svinfo = 0x0130,
  nav_sat = 0x0135,
  nav_svin = 0x013B,
  nav_relposned = 0x013C,
  nav_eoe = 0x0161,
  rxm_rawx = 0x0215,
  ack_nak = 0x0500,
  ack_ack = 0x0501,
  cfg_prt = 0x0600,
  cfg_msg = 0x0601,
  cfg_inf = 0x0602,
  cfg_rst = 0x0604,
  cfg_rate = 0x0608,
  cfg_sbas = 0x0616,
  cfg_nmea = 0x0617,
  cfg_navx5 = 0x0623,
  cfg_nav5 = 0x0624,
  cfg_tp5 = 0x0631,
  cfg_gnss = 0x063E,
  cfg_dgnss = 0x0670,
  cfg_tmode3 = 0x0671,
  cfg_valset = 0x068A,
  cfg_valget = 0x068B,
  mon_ver = 0x0A04,
  mon_hw = 0x0A09,
  mon_hw2 = 0x0A0B,
  mon_gnss = 0x0A28,
  mon_rf = 0x0A38,
  aid_hui = 0x0B02,
  aid_alm = 0x0B30,
  aid_eph = 0x0B31,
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

/// The payload of a NAV or RXM message. Nothing for any other type, or for one that is not
/// simulated.
std::optional<Bytes> navigation_report(Type type, const Fix& fix);
/// That of a MON or AID message, for a healthy receiver and the payload of the poll.
std::optional<Bytes> health_report(Type type, ByteSpan poll);
/// That of an older CFG message as the receiver leaves the factory. `index` chooses among several.
std::optional<Bytes> factory_setting(Type type, std::uint8_t index);

}  // namespace hilsense::bridges::ubx

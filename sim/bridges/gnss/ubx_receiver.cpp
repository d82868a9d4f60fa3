// What the receiver says of itself. Drivers poll these before they configure it, and some give up
// without an answer.
#include <string_view>

#include "sim/bridges/gnss/ubx.h"

namespace hilsense::bridges::ubx {
namespace {

using std::int32_t, std::uint16_t, std::uint32_t, std::uint8_t;

constexpr int antenna_is_ok = 2;
constexpr int antenna_is_on = 1;
constexpr int noise_level = 80;
constexpr int gain_count = 4000;

Bytes padded(Bytes bytes, std::size_t size) {
  bytes.resize(size);
  return bytes;
}

/// Drivers choose their dialect by the hardware version and PROTVER, and read the constellations
/// from the last two lines.
Bytes version() {
  Bytes bytes;
  const auto add = [&](std::string_view text, std::size_t width) {
    append(bytes, padded({text.begin(), text.end()}, width));
  };
  add("EXT CORE 1.00 (hilsense)", 30);
  add("00190000", 10);
  for (const char* extension :
       {"FWVER=HPG 1.32", "PROTVER=27.31", "MOD=ZED-F9P", "GPS;GLO;GAL;BDS", "SBAS;QZSS"})
    add(extension, 30);
  return bytes;
}

Bytes constellations() {
  constexpr int channels = 60;
  constexpr uint32_t first_signal_is_on = 0x00010001;
  Bytes bytes{/* version */ 0, channels, channels, /* blocks */ 6};
  for (const int id : {/* GPS */ 0, /* SBAS */ 1, /* Galileo */ 2, /* BeiDou */ 3, /* QZSS */ 5,
                       /* GLONASS */ 6}) {
    const bool is_regional = id == 1 || id == 5;
    put<uint8_t>(bytes, id, /* reserved channels */ is_regional ? 0 : 8, is_regional ? 3 : 16, 0);
    put<uint32_t>(bytes, first_signal_is_on);
  }
  return bytes;
}

Bytes navigation_engine() {
  Bytes bytes;
  put<uint16_t>(bytes, /* mask */ 0xFFFF);
  put<uint8_t>(bytes, /* portable */ 0, /* 2D or 3D */ 3);
  put<int32_t>(bytes, /* altitude in 2D */ 0, /* its variance */ 10'000);
  put<uint8_t>(bytes, /* elevation mask */ 10, 0);
  put<uint16_t>(bytes, /* masks of dilution */ 250, 250, /* and of accuracy */ 100, 350);
  put<uint8_t>(bytes, 0, /* seconds that corrections last */ 60);
  return padded(bytes, 36);
}

Bytes time_pulse(uint8_t index) {
  Bytes bytes{index, /* version */ 1, 0, 0};
  put<uint16_t>(bytes, /* cable delay */ 50, 0);
  put<uint32_t>(bytes, /* periods in us */ 1'000'000, 1'000'000, /* lengths */ 0, 100'000, 0,
                /* on, locked and aligned */ 0x77);
  return bytes;
}

}  // namespace

std::optional<Bytes> health_report(Type type, ByteSpan poll) {
  Bytes bytes;
  switch (type) {
    case mon_ver:
      return version();
    case mon_hw:
      bytes.resize(16);
      put<uint16_t>(bytes, noise_level, gain_count);
      put<uint8_t>(bytes, antenna_is_ok, antenna_is_on);
      return padded(bytes, 60);
    case mon_hw2:
      return padded({0, /* magnitude of I */ 128, 0, /* and of Q */ 128}, 28);
    case mon_gnss:
      return padded({0, /* supported */ 0x0F, /* by default */ 0x0F, /* on */ 0x0F, 4}, 8);
    case mon_rf:
      bytes = padded({0, /* blocks */ 1, 0, 0, 0, 0, antenna_is_ok, antenna_is_on}, 16);
      put<uint16_t>(bytes, noise_level, gain_count);
      return padded(bytes, 28);
    case aid_hui:
      return Bytes(72);
    case aid_alm:
    case aid_eph:  // it has none for that satellite
      return padded({get<uint8_t>(poll, 0)}, 8);
    default:
      return std::nullopt;
  }
}

std::optional<Bytes> factory_setting(Type type, uint8_t index) {
  switch (type) {
    case cfg_inf:
      return padded({index}, 10);
    case cfg_sbas:
      return padded({/* on */ 1, /* for ranging and corrections */ 3, /* channels */ 3}, 8);
    case cfg_nmea:
      return padded({0, /* version 4.1 */ 0x41}, 20);
    case cfg_navx5:
      return padded({/* version */ 2}, 40);
    case cfg_nav5:
      return navigation_engine();
    case cfg_tp5:
      return time_pulse(index);
    case cfg_gnss:
      return constellations();
    case cfg_dgnss:
      return padded({/* RTK fixed */ 3}, 4);
    case cfg_tmode3:  // it is no base station
      return Bytes(40);
    default:
      return std::nullopt;
  }
}

}  // namespace hilsense::bridges::ubx

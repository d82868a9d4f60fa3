#include "sim/bridges/gnss/ubx.h"

#include "sim/bridges/gnss/calendar.h"

namespace hilsense::bridges::ubx {
namespace {

using std::int32_t, std::uint16_t, std::uint32_t, std::uint8_t;

constexpr uint16_t sync = 0x62B5;

uint16_t fletcher(ByteSpan bytes) {
  uint8_t sum = 0;
  uint8_t sum_of_sums = 0;
  for (const uint8_t byte : bytes) {
    sum += byte;
    sum_of_sums += sum;
  }
  return static_cast<uint16_t>(sum_of_sums << 8 | sum);
}

/// GPS time has been 18 s ahead of UTC since 2017.
std::int64_t time_of_week_ms(std::int64_t unix_ns) {
  constexpr std::int64_t gps_epoch_ns = 315'964'800 * second;
  constexpr std::int64_t week_ns = 604'800 * second;
  return wrapped(rounded_to(unix_ns, millisecond) - gps_epoch_ns + 18 * second, week_ns) /
         millisecond;
}

int flags_of(const Fix& fix) {
  constexpr int is_ok = 1;
  constexpr int is_corrected = 2;
  const int carrier = fix.type == Fix::rtk_fixed ? 2 : fix.type == Fix::rtk_float ? 1 : 0;
  return (fix.exists() ? is_ok : 0) | (fix.type >= Fix::differential ? is_corrected : 0) |
         carrier << 6;
}

Bytes pvt(const Fix& fix) {
  constexpr int date_and_time_are_valid = 0x07;
  constexpr int time_accuracy_ns = 30;
  const std::tm utc = calendar_of(fix.unix_ns);
  const double unknown = fix.exists() ? 0 : HUGE_VAL;
  const double speed_accuracy =
      unknown + std::hypot(fix.velocity_accuracy.x, fix.velocity_accuracy.y);
  const double course_accuracy =
      fix.exists() ? std::atan2(speed_accuracy, fix.ground_speed()) / radians_per_degree : 180;
  Bytes bytes;
  put<uint32_t>(bytes, time_of_week_ms(fix.unix_ns));
  put<uint16_t>(bytes, utc.tm_year + 1900);
  put<uint8_t>(bytes, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
               date_and_time_are_valid);
  put<int32_t>(bytes, time_accuracy_ns, wrapped(fix.unix_ns, second));
  put<uint8_t>(bytes, fix.exists() ? 3 : 0, flags_of(fix), 0, fix.satellites);
  put_rounded<int32_t>(bytes, 1e7 * fix.longitude, 1e7 * fix.latitude, 1e3 * fix.ellipsoid_height,
                       1e3 * fix.altitude);
  put_rounded<uint32_t>(bytes, unknown + 1e3 * fix.horizontal_accuracy(),
                        unknown + 1e3 * fix.position_accuracy.z);
  put_rounded<int32_t>(bytes, 1e3 * fix.velocity.y, 1e3 * fix.velocity.x, -1e3 * fix.velocity.z,
                       1e3 * fix.ground_speed(), fix.course(100'000));
  put_rounded<uint32_t>(bytes, 1e3 * speed_accuracy, 1e5 * course_accuracy);
  put_rounded<uint16_t>(bytes, 100 * fix.pdop(), /* the position is invalid */ !fix.exists());
  bytes.resize(92);  // there is no vehicle heading or magnetic declination
  return bytes;
}

Bytes dop(const Fix& fix) {
  Bytes bytes;
  put<uint32_t>(bytes, time_of_week_ms(fix.unix_ns));
  const double tdop = fix.dilution(0);
  put_rounded<uint16_t>(bytes, 100 * std::min(std::hypot(fix.pdop(), tdop), 99.99),
                        100 * fix.pdop(), 100 * tdop, 100 * fix.vdop(), 100 * fix.hdop(),
                        100 * fix.dilution(fix.position_accuracy.y),
                        100 * fix.dilution(fix.position_accuracy.x));
  return bytes;
}

}  // namespace

Bytes frame(Type type, ByteSpan payload) {
  Bytes bytes;
  put<uint16_t>(bytes, sync);
  put<uint8_t>(bytes, type >> 8, type);
  put<uint16_t>(bytes, payload.size());
  append(bytes, payload);
  put<uint16_t>(bytes, fletcher(ByteSpan(bytes).subspan(sizeof sync)));
  return bytes;
}

std::optional<std::size_t> measure_frame(ByteSpan bytes) {
  if (bytes[0] != (sync & 0xFF)) return 0;
  if (bytes.size() < header_bytes) return std::nullopt;
  const std::size_t payload = get<uint16_t>(bytes, 4);
  if (get<uint16_t>(bytes, 0) != sync || payload > longest_payload) return 0;
  const std::size_t end = header_bytes + payload;
  if (bytes.size() < end + 2) return std::nullopt;
  return fletcher(bytes.first(end).subspan(sizeof sync)) == get<uint16_t>(bytes, end) ? end + 2 : 0;
}

Bytes epoch(const Fix& fix) {
  Bytes bytes = frame(nav_dop, dop(fix));
  append(bytes, frame(nav_pvt, pvt(fix)));
  Bytes end;
  put<uint32_t>(end, time_of_week_ms(fix.unix_ns));
  append(bytes, frame(nav_eoe, end));
  return bytes;
}

}  // namespace hilsense::bridges::ubx

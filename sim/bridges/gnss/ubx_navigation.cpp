#include "sim/base/gps_time.h"
#include "sim/base/text/utc.h"
#include "sim/bridges/gnss/ubx.h"

namespace hilsense::bridges::ubx {
namespace {

using std::int32_t, std::uint16_t, std::uint32_t, std::uint8_t;

constexpr std::int64_t week_ns = gps_week_s * second;
constexpr int time_accuracy_ns = 30;

/// To the nearest millisecond.
std::int64_t gps_time_ns(std::int64_t unix_ns) {
  return gps_ns_of(rounded_to(unix_ns, millisecond));
}

std::int64_t time_of_week_ms(std::int64_t unix_ns) {
  return wrapped(gps_time_ns(unix_ns), week_ns) / millisecond;
}

int fix_flags(const Fix& fix) {
  constexpr int is_ok = 1;
  constexpr int is_corrected = 2;
  return (fix.exists() ? is_ok : 0) | (fix.type >= Fix::differential ? is_corrected : 0);
}

int carrier_of(const Fix& fix) {
  return fix.type == Fix::rtk_fixed ? 2 : fix.type == Fix::rtk_float ? 1 : 0;
}

/// Most messages begin so.
Bytes timed(const Fix& fix) {
  Bytes bytes;
  put<uint32_t>(bytes, time_of_week_ms(fix.unix_ns));
  return bytes;
}

/// The whole units of each value, after which `rests` gets their next digits, in `parts` to a unit.
void put_whole(Bytes& bytes, Bytes& rests, std::initializer_list<double> values, double parts) {
  for (const double value : values) {
    put_rounded<int32_t>(bytes, value);
    put_rounded<std::int8_t>(rests, parts * (value - std::round(value)));
  }
}

Bytes pvt(const Fix& fix) {
  constexpr int date_and_time_are_valid = 0x07;
  constexpr int date_and_time_are_confirmed = 0xE0;
  const std::tm utc = calendar_of(fix.unix_ns);
  const double unknown = fix.exists() ? 0 : HUGE_VAL;
  const double speed_accuracy =
      unknown + std::hypot(fix.velocity_accuracy.x, fix.velocity_accuracy.y);
  const double course_accuracy =
      fix.exists() ? std::atan2(speed_accuracy, fix.ground_speed()) / radians_per_degree : 180;
  Bytes bytes = timed(fix);
  put<uint16_t>(bytes, utc.tm_year + 1900);
  put<uint8_t>(bytes, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
               date_and_time_are_valid);
  put<int32_t>(bytes, time_accuracy_ns, wrapped(fix.unix_ns, second));
  put<uint8_t>(bytes, fix.exists() ? 3 : 0, fix_flags(fix) | carrier_of(fix) << 6,
               date_and_time_are_confirmed, fix.satellites);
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
  Bytes bytes = timed(fix);
  const double tdop = fix.tdop();
  put_rounded<uint16_t>(bytes, 100 * std::min(std::hypot(fix.pdop(), tdop), 99.99),
                        100 * fix.pdop(), 100 * tdop, 100 * fix.vdop(), 100 * fix.hdop(),
                        100 * fix.ndop(), 100 * fix.edop());
  return bytes;
}

Bytes fix_status(const Fix& fix) {
  constexpr int week_and_time_are_set = 0x0C;
  constexpr int no_spoofing_is_seen = 1 << 3;
  Bytes bytes = timed(fix);
  put<uint8_t>(bytes, fix.exists() ? 3 : 0, fix_flags(fix) | week_and_time_are_set,
               (fix.type >= Fix::differential ? 1 : 0) | (carrier_of(fix) > 0 ? 2 : 0),
               no_spoofing_is_seen | carrier_of(fix) << 6);
  put<uint32_t>(bytes, /* time to first fix */ 0, fix.uptime_ns / millisecond);
  return bytes;
}

Bytes precise_position(const Fix& fix) {
  const double unknown = fix.exists() ? 0 : HUGE_VAL;
  Bytes bytes;
  put<uint8_t>(bytes, /* version */ 0, 0, 0, /* the position is invalid */ !fix.exists());
  append(bytes, timed(fix));
  Bytes rests;
  put_whole(bytes, rests, {1e7 * fix.longitude, 1e7 * fix.latitude}, 100);
  put_whole(bytes, rests, {1e3 * fix.ellipsoid_height, 1e3 * fix.altitude}, 10);
  append(bytes, rests);
  put_rounded<uint32_t>(bytes, unknown + 1e4 * fix.horizontal_accuracy(),
                        unknown + 1e4 * fix.position_accuracy.z);
  return bytes;
}

Bytes gps_time(const Fix& fix) {
  constexpr int all_is_valid = 0x07;
  Bytes bytes = timed(fix);
  put<int32_t>(bytes, fix.unix_ns - rounded_to(fix.unix_ns, millisecond));
  put<std::int16_t>(bytes, gps_time_ns(fix.unix_ns) / week_ns);
  put<uint8_t>(bytes, leap_seconds_at(fix.unix_ns), all_is_valid);
  put<uint32_t>(bytes, time_accuracy_ns);
  return bytes;
}

/// As a rover gives it whose base is the first antenna. It follows the heading, which a fault may
/// have changed.
Bytes relative_position(const Fix& fix) {
  constexpr int is_fixed_with_heading = 0x137;
  const auto [heading, accuracy, baseline] = fix.bearing.value_or(Fix::Bearing{});
  const double level = std::hypot(baseline.x, baseline.y);
  Bytes bytes;
  put<uint8_t>(bytes, /* version */ 1, 0, /* station */ 0, 0);
  append(bytes, timed(fix));
  Bytes rests;
  put_whole(bytes, rests,
            {100 * level * std::cos(heading), 100 * level * std::sin(heading), -100 * baseline.z,
             100 * norm(baseline)},
            100);
  put<int32_t>(bytes, Fix::in_steps(heading, 100'000), 0);
  append(bytes, rests);
  const double deviation = 1e4 * level * std::tan(accuracy);
  put_rounded<uint32_t>(bytes, deviation, deviation, deviation, deviation,
                        1e5 * accuracy / radians_per_degree, 0,
                        fix.bearing ? is_fixed_with_heading : fix_flags(fix) & 1);
  return bytes;
}

int system_of(const Fix::Signal& signal) { return signal.is_galileo ? 2 : 0; }

Bytes satellites(const Fix& fix) {
  constexpr int searching = 1;
  constexpr int carrier_is_locked = 7;
  constexpr int is_healthy_with_ephemeris = 0x1910;
  Bytes bytes = timed(fix);
  put<uint8_t>(bytes, /* version */ 1, fix.signals.size(), 0, 0);
  for (const Fix::Signal& own : fix.signals) {
    put_rounded<uint8_t>(bytes, system_of(own), own.number, own.strength);
    put_rounded<std::int8_t>(bytes, own.elevation / radians_per_degree);
    put<std::int16_t>(bytes, Fix::in_steps(own.azimuth, 1), /* residual */ 0);
    put<uint32_t>(bytes, (own.strength > 0 ? carrier_is_locked : searching) |
                             (own.is_used ? 8 : 0) | is_healthy_with_ephemeris);
  }
  return bytes;
}

Bytes raw_measurements(const Fix& fix) {
  constexpr int all_is_valid = 0x07;
  constexpr double longest_lock_ms = 64'500;
  const std::int64_t gps_ns = gps_ns_of(fix.raw_unix_ns);
  const auto is_tracked = [](const Fix::Signal& own) { return own.strength > 0; };
  Bytes bytes;
  put<double>(bytes, seconds(wrapped(gps_ns, week_ns)));
  put<uint16_t>(bytes, gps_ns / week_ns);
  put<uint8_t>(bytes, leap_seconds_at(fix.raw_unix_ns),
               std::ranges::count_if(fix.signals, is_tracked),
               /* the leap seconds are known */ 1, /* version */ 1, 0, 0);
  for (const Fix::Signal& own : fix.signals) {
    if (!is_tracked(own)) continue;
    put<double>(bytes, own.pseudorange, own.phase);
    put<float>(bytes, own.doppler);
    put<uint8_t>(bytes, system_of(own), own.number, /* L1 C/A or E1 C */ 0, 0);
    put_rounded<uint16_t>(bytes, std::fmin(1e3 * own.lock_s, longest_lock_ms));
    // The deviations are typical ones: 0.32 m, 0.004 cycles and 0.128 Hz.
    put_rounded<uint8_t>(bytes, own.strength, 5, 1, 6, all_is_valid, 0);
  }
  return bytes;
}

}  // namespace

std::optional<Bytes> navigation_report(Type type, const Fix& fix) {
  Bytes bytes = timed(fix);
  switch (type) {
    case nav_status:
      return fix_status(fix);
    case nav_dop:
      return dop(fix);
    case nav_pvt:
      return pvt(fix);
    case nav_hpposllh:
      return precise_position(fix);
    case nav_timegps:
      return gps_time(fix);
    case nav_relposned:
      return relative_position(fix);
    case nav_eoe:
      return bytes;
    case nav_svinfo:
      put<uint8_t>(bytes, /* satellites */ 0, /* the newest chip that it can name */ 4, 0, 0);
      return bytes;
    case nav_sat:
      return satellites(fix);
    case rxm_rawx:
      return fix.is_raw ? std::optional(raw_measurements(fix)) : std::nullopt;
    case nav_svin:  // no survey is under way
      bytes.insert(bytes.begin(), 4, 0);
      bytes.resize(40);
      return bytes;
    default:
      return std::nullopt;
  }
}

}  // namespace hilsense::bridges::ubx

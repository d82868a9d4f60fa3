#include "sim/bridges/gnss/nmea.h"

#include <string>

#include <fmt/core.h>

#include "sim/base/text/utc.h"

namespace hilsense::bridges {
namespace {

constexpr std::size_t longest_body = 76;  // of 82 bytes, with "$", "*hh" and CR LF

std::string sentence(const std::string& body) {
  unsigned checksum = 0;
  for (const char letter : body) checksum ^= static_cast<unsigned char>(letter);
  return fmt::format("${}*{:02X}\r\n", body, checksum);
}

/// In hundredths of a second, as most receivers give it, unless it needs thousandths.
std::string time_field(std::int64_t unix_ns) {
  const std::tm utc = calendar_of(unix_ns);
  std::string text = fmt::format("{:02}{:02}{:02}.{:03}", utc.tm_hour, utc.tm_min, utc.tm_sec,
                                 wrapped(unix_ns, second) / millisecond);
  if (text.ends_with('0')) text.pop_back();
  return text;
}

/// Rounded as one integer, so that the minutes never come to 60.
std::string angle_fields(double degrees, int digits, char positive, char negative) {
  constexpr std::int64_t per_minute = 100'000;
  const std::int64_t steps = std::llround(std::abs(degrees) * 60 * per_minute);
  return fmt::format("{:0{}}{:02}.{:05},{}", steps / per_minute / 60, digits,
                     steps / per_minute % 60, steps % per_minute,
                     degrees < 0 && steps > 0 ? negative : positive);
}

std::string place_fields(const Fix& fix) {
  if (!fix.exists()) return ",,,";
  return angle_fields(fix.latitude, 2, 'N', 'S') + "," + angle_fields(fix.longitude, 3, 'E', 'W');
}

/// Empty without a fix. The bound keeps a sentence within its length.
std::string number_field(const Fix& fix, double value, int decimals, double bound) {
  return fix.exists() ? fmt::format("{:.{}f}", std::clamp(value, -bound, bound), decimals) : "";
}

std::string knots_field(const Fix& fix) {
  return number_field(fix, fix.ground_speed() * 3600 / 1852, 3, 99'999);
}

std::string course_field(const Fix& fix) {
  return number_field(fix, static_cast<double>(fix.course(100)) / 100, 2, 360);
}

std::string rmc(const Fix& fix, const std::string& time, const std::tm& utc) {
  constexpr std::string_view modes = "NNNADFR";
  return fmt::format("GNRMC,{},{},{},{},{},{:02}{:02}{:02},,,{}", time, fix.exists() ? 'A' : 'V',
                     place_fields(fix), knots_field(fix), course_field(fix), utc.tm_mday,
                     utc.tm_mon + 1, utc.tm_year % 100, modes[fix.type]);
}

std::string vtg(const Fix& fix) {
  constexpr std::string_view modes = "NNNADDD";
  return fmt::format("GNVTG,{},T,,M,{},N,{},K,{}", course_field(fix), knots_field(fix),
                     number_field(fix, 3.6 * fix.ground_speed(), 3, 99'999), modes[fix.type]);
}

std::string zda(const std::string& time, const std::tm& utc) {
  return fmt::format("GNZDA,{},{:02},{:02},{:04},00,00", time, utc.tm_mday, utc.tm_mon + 1,
                     utc.tm_year + 1900);
}

std::string hdt(const Fix& fix) {
  if (!fix.bearing) return "GNHDT,,T";
  const std::int64_t hundredths = Fix::in_steps(fix.bearing->heading, 100);
  return fmt::format("GNHDT,{}.{:02},T", hundredths / 100, hundredths % 100);
}

std::string gga(const Fix& fix, const std::string& time) {
  constexpr std::string_view qualities = "0001254";
  for (int decimals = 3;; --decimals) {
    std::string body = fmt::format(
        "GNGGA,{},{},{},{:02},{:.2f},{},M,{},M,,", time, place_fields(fix), qualities[fix.type],
        std::min(fix.satellites, 99), fix.hdop(), number_field(fix, fix.altitude, decimals, 9e6),
        number_field(fix, fix.ellipsoid_height - fix.altitude, decimals, 999));
    if (body.size() <= longest_body || decimals == 0) return body;
  }
}

/// `system` is NMEA 4.10's id of the constellation, after a comma.
std::string gsa(const Fix& fix, std::span<const Fix::Signal> signals = {},
                std::string_view system = "") {
  constexpr int places = 12;
  std::string numbers;
  int count = 0;
  for (const Fix::Signal& signal : signals) {
    if (signal.is_used && count++ < places) numbers += fmt::format("{:02},", signal.number);
  }
  return fmt::format("GNGSA,A,{},{}{}{:.2f},{:.2f},{:.2f}{}", fix.exists() ? 3 : 1, numbers,
                     std::string(std::max(places - count, 0), ','), fix.pdop(), fix.hdop(),
                     fix.vdop(), system);
}

/// Whole sentences, with four satellites in each.
std::string gsv(std::span<const Fix::Signal> signals, std::string_view talker, int signal_id) {
  const std::size_t parts = std::max<std::size_t>((signals.size() + 3) / 4, 1);
  std::string text;
  for (std::size_t part = 0; part < parts; ++part) {
    std::string body = fmt::format("{}GSV,{},{},{:02}", talker, parts, part + 1, signals.size());
    for (const Fix::Signal& own :
         signals.subspan(4 * part, std::min<std::size_t>(4, signals.size() - 4 * part))) {
      const auto two_digits = [](double value) {
        return fmt::format("{:02}", std::min<int>(saturated<std::uint8_t>(value), 99));
      };
      body += fmt::format(
          ",{:02},{},{:03},{}", own.number, two_digits(own.elevation / radians_per_degree),
          Fix::in_steps(own.azimuth, 1), own.strength > 0 ? two_digits(own.strength) : "");
    }
    text += sentence(fmt::format("{},{}", body, signal_id));
  }
  return text;
}

std::string sky_sentences(const Fix& fix, bool with_view) {
  if (!fix.has_sky) return sentence(gsa(fix));
  const auto split = std::ranges::find(fix.signals, true, &Fix::Signal::is_galileo);
  const std::span gps(fix.signals.begin(), split);
  const std::span galileo(split, fix.signals.end());
  const bool has_gps = !gps.empty() || galileo.empty();
  std::string text = has_gps ? sentence(gsa(fix, gps, ",1")) : "";
  if (!galileo.empty()) text += sentence(gsa(fix, galileo, ",3"));
  if (with_view && has_gps) text += gsv(gps, "GP", 1);
  if (with_view && !galileo.empty()) text += gsv(galileo, "GA", 7);
  return text;
}

std::string gst(const Fix& fix, const std::string& time) {
  const auto metres = [&](double value) { return number_field(fix, value, 3, 9999); };
  const Vec3 deviation = fix.position_accuracy;
  return fmt::format("GNGST,{},,{},{},{},{},{},{}", time,
                     metres(std::max(deviation.x, deviation.y)),
                     metres(std::min(deviation.x, deviation.y)),
                     number_field(fix, deviation.x > deviation.y ? 90 : 0, 1, 90),
                     metres(deviation.y), metres(deviation.x), metres(deviation.z));
}

}  // namespace

Bytes nmea_epoch(const Fix& fix, bool is_brief, std::int64_t period_ns) {
  const std::int64_t unix_ns = rounded_to(fix.unix_ns, millisecond);
  const std::string time = time_field(unix_ns);
  const std::tm utc = calendar_of(unix_ns);
  std::string text = sentence(rmc(fix, time, utc)) + sentence(gga(fix, time)) +
                     sky_sentences(fix, !is_brief || wrapped(unix_ns, second) < period_ns) +
                     sentence(gst(fix, time));
  if (!is_brief) text += sentence(vtg(fix)) + sentence(zda(time, utc));
  if (fix.has_two_antennas) text += sentence(hdt(fix));
  return {text.begin(), text.end()};
}

}  // namespace hilsense::bridges

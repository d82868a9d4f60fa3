#include "sim/formats/tables/unit_symbols.h"

#include <map>
#include <numbers>

#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

struct Symbol {
  std::string name;
  Unit unit;
};

std::vector<Symbol> make_symbols() {
  constexpr std::string_view prefix_letters = "numchkMG";
  constexpr std::array prefix_scales{1e-9L, 1e-6L, 1e-3L, 1e-2L, 1e2L, 1e3L, 1e6L, 1e9L};
  constexpr long double degree = std::numbers::pi_v<long double> / 180;
  constexpr Dimension length{1};
  constexpr Dimension time{0, 0, 1};
  constexpr Dimension frequency{0, 0, -1};
  constexpr Dimension speed{1, 0, -1};
  constexpr Dimension temperature{0, 0, 0, 1};
  constexpr Dimension angle{0, 0, 0, 0, 0, 1};
  constexpr Dimension angular_rate{0, 0, -1, 0, 0, 1};
  constexpr Dimension energy{2, 1, -2};
  constexpr Dimension pressure{-1, 1, -2};
  constexpr Dimension flux_density{0, 1, -2, 0, -1};
  constexpr Dimension bytes{0, 0, 0, 0, 0, 0, 1};

  std::vector<Symbol> symbols;
  const auto add = [&](std::string_view names, const Unit& unit, std::string_view prefixes = "") {
    for (const std::string_view name : split(names, ' ')) {
      symbols.push_back({std::string(name), unit});
      for (const char prefix : prefixes) {
        const long double scale = unit.scale * prefix_scales[prefix_letters.find(prefix)];
        symbols.push_back({prefix + std::string(name), {scale, unit.dimension}});
      }
    }
  };
  add("m", {1, length}, "numck");
  add("metre metres meter meters", {1, length});
  add("millimetres millimeters", {1e-3L, length});
  add("centimetres centimeters", {1e-2L, length});
  add("kilometres kilometers", {1e3L, length});
  add("in inch inches", {0.0254L, length});
  add("ft foot feet", {0.3048L, length});
  add("s sec", {1, time}, "num");
  add("secs second seconds", {1, time});
  add("msecs millis millisecond milliseconds", {1e-3L, time});
  add("usecs micros microsecond microseconds", {1e-6L, time});
  add("nsecs nanos nanosec nanosecond nanoseconds", {1e-9L, time});
  add("min minute minutes", {60, time});
  add("h hr hour hours", {3600, time});
  add("d day days", {86400, time});
  add("Hz", {1, frequency}, "mkMG");
  add("sps", {1, frequency}, "kM");
  add("fps", {1, frequency});
  add("rpm", {1 / 60.0L, frequency});
  add("rpm", {6 * degree, angular_rate});
  add("S", {}, "kM");  // samples, as in kS/s
  add("%", {1e-2L});
  add("ppm", {1e-6L});
  add("ppb", {1e-9L});
  add("ue", {1e-6L});  // microstrain
  add("rad", {1, angle}, "um");
  add("deg", {degree, angle}, "m");
  add("degree degrees", {degree, angle});
  add("radian radians", {1, angle});
  add("arcmin", {degree / 60, angle});
  add("arcsec", {degree / 3600, angle});
  add("rev turn turns", {360 * degree, angle});
  add("dps", {degree, angular_rate}, "m");
  add("kph kmh", {1 / 3.6L, speed});
  add("mph", {0.44704L, speed});
  add("fpm", {0.3048L / 60, speed});
  add("kn kt knots", {1852 / 3600.0L, speed});
  add("g", {9.80665L, {1, 0, -2}}, "um");  // standard gravity, never the gram
  add("kg", {1, {0, 1}});
  add("N", {1, {1, 1, -2}}, "mk");
  add("newton newtons", {1, {1, 1, -2}});
  add("Nm", {1, energy}, "mk");
  add("J", {1, energy}, "mkM");
  add("Wh", {3600, energy}, "mkM");
  add("W", {1, {2, 1, -3}}, "mkM");
  add("Ah", {3600, {0, 0, 1, 0, 1}}, "mk");
  add("l L", {1e-3L, {3}}, "m");
  add("lpm", {1e-3L / 60, {3, 0, -1}});
  add("K", {1, temperature}, "m");
  add("kelvin", {1, temperature});
  add("degC C celsius", {1, temperature, 273.15L});
  add("degF fahrenheit", {5 / 9.0L, temperature, 459.67L * 5 / 9});
  add("A", {1, {0, 0, 0, 0, 1}}, "numk");
  add("V", {1, {2, 1, -3, 0, -1}}, "numk");
  add("amp amps ampere amperes", {1, {0, 0, 0, 0, 1}});
  add("volt volts", {1, {2, 1, -3, 0, -1}}, "m");
  add("ohm", {1, {2, 1, -3, 0, -2}}, "umkM");
  add("Pa", {1, pressure}, "umhkM");
  add("bar", {1e5L, pressure}, "m");
  add("atm", {101325, pressure});
  add("psi", {6894.757293168L, pressure});
  add("inHg", {3386.389L, pressure});
  add("T", {1, flux_density}, "num");
  add("G gauss", {1e-4L, flux_density}, "um");
  add("B", {1, bytes}, "kMG");
  add("bit", {0.125L, bytes}, "kM");
  add("bps", {0.125L, {0, 0, -1, 0, 0, 0, 1}}, "kM");
  add("KiB", {0x1p10L, bytes});
  add("MiB", {0x1p20L, bytes});
  add("GiB", {0x1p30L, bytes});
  return symbols;
}

}  // namespace

std::vector<Unit> units_named(std::string_view symbol, bool any_case) {
  using Index = std::map<std::string, std::vector<Unit>>;
  static const std::pair<Index, Index> exact_and_lower = [] {
    std::pair<Index, Index> both;
    for (const Symbol& known : make_symbols()) {
      both.first[known.name].push_back(known.unit);
      both.second[lower_case(known.name)].push_back(known.unit);
    }
    return both;
  }();
  const Index& index = any_case ? exact_and_lower.second : exact_and_lower.first;
  const auto found = index.find(any_case ? lower_case(symbol) : std::string(symbol));
  return found == index.end() ? std::vector<Unit>{} : found->second;
}

std::string in_ascii(std::string_view unit) {
  static constexpr std::array<std::array<std::string_view, 2>, 17> spellings{
      {{"\u00B5", "u"},
       {"\u03BC", "u"},
       {"\u00B0", "deg"},
       {"\u00BA", "deg"},
       {"\u00B2", "^2"},
       {"\u00B3", "^3"},
       {"\u00B7", "*"},
       {"\u221A", "sqrt"},
       {"\u03A9", "ohm"},
       {"**", "^"},
       {"\u2103", "degC"},
       {"\u2109", "degF"},
       {"deg C", "degC"},
       {"deg c", "degC"},
       {"deg F", "degF"},
       {"deg f", "degF"},
       {"/rtHz", "/sqrtHz"}}};
  std::string text(unit);
  for (const auto& [from, to] : spellings) text = replaced(std::move(text), from, to);
  return text;
}

}  // namespace hilsense

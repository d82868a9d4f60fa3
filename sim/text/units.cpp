#include "sim/text/units.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "sim/errors.h"
#include "sim/text/strings.h"

namespace hilsense {
namespace {

/// Powers of metre, kilogram, second, kelvin, ampere, radian and byte.
using Dimension = std::array<double, 7>;

struct Unit {
  long double scale = 1;
  Dimension dimension{};
  long double offset = 0;  // lost in a product, where a temperature is a difference
};

struct Symbol {
  std::string name;
  Unit unit;
};

Unit times(const Unit& a, const Unit& b, double power_of_b) {
  Unit product{a.scale * std::pow(b.scale, static_cast<long double>(power_of_b)), a.dimension};
  for (std::size_t i = 0; i < a.dimension.size(); ++i) {
    product.dimension[i] += power_of_b * b.dimension[i];
  }
  return product;
}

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
  add("in", {0.0254L, length});
  add("ft", {0.3048L, length});
  add("s sec", {1, time}, "num");
  add("secs second seconds", {1, time});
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
  add("kn kt knots", {1852 / 3600.0L, speed});
  add("g", {9.80665L, {1, 0, -2}}, "um");  // standard gravity, never the gram
  add("kg", {1, {0, 1}});
  add("N", {1, {1, 1, -2}}, "mk");
  add("W", {1, {2, 1, -3}}, "mk");
  add("K", {1, temperature}, "m");
  add("degC C", {1, temperature, 273.15L});
  add("degF", {5 / 9.0L, temperature, 459.67L * 5 / 9});
  add("A", {1, {0, 0, 0, 0, 1}}, "numk");
  add("V", {1, {2, 1, -3, 0, -1}}, "numk");
  add("ohm", {1, {2, 1, -3, 0, -2}}, "mk");
  add("Pa", {1, pressure}, "umhkM");
  add("bar", {1e5L, pressure}, "m");
  add("atm", {101325, pressure});
  add("psi", {6894.757293168L, pressure});
  add("inHg", {3386.389L, pressure});
  add("T", {1, flux_density}, "num");
  add("G gauss", {1e-4L, flux_density}, "um");
  add("B", {1, bytes}, "kMG");
  add("KiB", {0x1p10L, bytes});
  add("MiB", {0x1p20L, bytes});
  add("GiB", {0x1p30L, bytes});
  return symbols;
}

std::string in_ascii(std::string_view unit) {
  static constexpr std::array<std::array<std::string_view, 2>, 12> spellings{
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
       {"deg C", "degC"},
       {"/rtHz", "/sqrtHz"}}};
  std::string text(unit);
  for (const auto& [from, to] : spellings) text = replaced(std::move(text), from, to);
  return text;
}

/// Gives every unit that an expression could mean: none if it is not one, and several where a
/// symbol has several readings.
///
///   product = factor {("*" | "/" | " ") factor}
///   factor  = "sqrt" factor | ("(" product ")" | symbol | "1") [["^"] number]
class UnitParser {
 public:
  using Readings = std::vector<Unit>;

  static Readings parse(std::string_view unit, bool any_case) {
    constexpr std::size_t longest_unit = 40;
    if (unit.empty()) return {Unit{}};
    if (unit.size() > longest_unit) return {};
    const std::string text = (unit.starts_with('/') ? "1" : "") + in_ascii(unit);
    UnitParser parser(text, any_case);
    Readings readings = parser.product();
    return parser.rest_.empty() ? readings : Readings{};
  }

 private:
  UnitParser(std::string_view text, bool any_case) : rest_(text), any_case_(any_case) {}

  static Readings combined(const Readings& left, const Readings& right, double power) {
    constexpr std::size_t most_readings = 256;
    Readings readings;
    if (left.size() * right.size() > most_readings) return readings;
    for (const Unit& a : left) {
      for (const Unit& b : right) readings.push_back(times(a, b, power));
    }
    return readings;
  }

  bool skip(std::string_view token) {
    rest_ = trimmed(rest_);
    if (lower_case(rest_.substr(0, token.size())) != token) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view take(std::string_view any_of) {
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of(any_of));
    rest_.remove_prefix(run.size());
    return run;
  }

  Readings product() {
    Readings readings = factor();
    while (!readings.empty() && !trimmed(rest_).empty() && !trimmed(rest_).starts_with(')')) {
      const double power = !skip("*") && skip("/") ? -1 : 1;
      readings = combined(readings, factor(), power);
    }
    return readings;
  }

  Readings factor() {
    if (skip("sqrt")) return combined({Unit{}}, factor(), 0.5);
    Readings readings;
    if (skip("(")) {
      readings = product();
      if (!skip(")")) return {};
    } else {
      readings = skip("1") ? Readings{Unit{}} : symbol();
    }
    const bool has_caret = take("^") == "^";
    const std::string_view exponent = take("-.0123456789");
    if (!has_caret && exponent.empty()) return readings;
    const auto power = to_number(exponent);
    return power ? combined({Unit{}}, readings, *power) : Readings{};
  }

  Readings symbol() {
    static const std::vector<Symbol> symbols = make_symbols();
    const std::string_view name = take("%ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
    Readings readings;
    for (const Symbol& known : symbols) {
      if (any_case_ ? lower_case(known.name) == lower_case(name) : known.name == name) {
        readings.push_back(known.unit);
      }
    }
    return readings;
  }

  std::string_view rest_;
  bool any_case_;
};

/// The readings of `unit` that have the wanted dimension, from its exact spelling if any has.
std::vector<Unit> fitting_readings(std::string_view unit, std::string_view si_unit) {
  const Dimension wanted = UnitParser::parse(si_unit, false).at(0).dimension;
  std::vector<Unit> readings;
  for (const bool any_case : {false, true}) {
    readings = UnitParser::parse(trimmed(unit), any_case);
    std::erase_if(readings, [&](const Unit& reading) { return reading.dimension != wanted; });
    if (!readings.empty()) break;
  }
  return readings;
}

}  // namespace

std::optional<Conversion> try_conversion(std::string_view unit, std::string_view si_unit) {
  const std::vector<Unit> readings = fitting_readings(unit, si_unit);
  const auto agrees = [&](const Unit& reading) { return reading.scale == readings[0].scale; };
  if (readings.empty() || !std::ranges::all_of(readings, agrees)) return std::nullopt;
  return Conversion{readings[0].scale, readings[0].offset};
}

Conversion conversion(std::string_view unit, std::string_view si_unit) {
  if (const auto found = try_conversion(unit, si_unit)) return *found;
  const std::string expected = si_unit.empty()
                                   ? "a plain number, % or ppm"
                                   : fmt::format("{} or another unit of its kind", si_unit);
  if (!fitting_readings(unit, si_unit).empty()) {
    throw InputError(fmt::format("{} is ambiguous; mind the letter case (m is milli, M is mega)",
                                 in_quotes(unit)));
  }
  if (UnitParser::parse(trimmed(unit), true).empty()) {
    throw InputError(fmt::format("{} is not a known unit; expected {}", in_quotes(unit), expected));
  }
  throw InputError(
      fmt::format("{} is a unit of another dimension; expected {}", in_quotes(unit), expected));
}

std::optional<long double> unit_scale(std::string_view unit) {
  const auto readings = UnitParser::parse(trimmed(unit), false);
  if (readings.empty()) return std::nullopt;
  return readings[0].scale;
}

}  // namespace hilsense

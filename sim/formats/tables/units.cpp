#include "sim/formats/tables/units.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/unit_symbols.h"

namespace hilsense {
namespace {

Unit times(const Unit& a, const Unit& b, double power_of_b) {
  Unit product{a.scale * std::pow(b.scale, static_cast<long double>(power_of_b)), a.dimension};
  for (std::size_t i = 0; i < a.dimension.size(); ++i) {
    product.dimension[i] += power_of_b * b.dimension[i];
  }
  return product;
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
    std::string text = (unit.starts_with('/') ? "1" : "") + in_ascii(unit);
    if (any_case) text = in_ascii(lower_case(text));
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
    return units_named(take("%ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"), any_case_);
  }

  std::string_view rest_;
  bool any_case_;
};

/// The exact spelling's, or else those in any letter case.
UnitParser::Readings likely_readings(std::string_view unit) {
  UnitParser::Readings readings = UnitParser::parse(trimmed(unit), false);
  return readings.empty() ? UnitParser::parse(trimmed(unit), true) : readings;
}

/// One for each reading of `unit` that has a dimension of `wanted`, from its exact spelling if any
/// has.
std::vector<Conversion> fitting_readings(std::string_view unit, std::string_view wanted) {
  const UnitParser::Readings targets = likely_readings(wanted);
  std::vector<Conversion> found;
  for (const bool any_case : {false, true}) {
    const UnitParser::Readings readings = UnitParser::parse(trimmed(unit), any_case);
    for (const Unit& from : readings) {
      for (const Unit& to : targets) {
        if (from.dimension == to.dimension)
          found.push_back({from.scale / to.scale, (from.offset - to.offset) / to.scale});
      }
    }
    // Or a plain number would take ms for millions of samples.
    if (!found.empty() || (!readings.empty() && wanted.empty())) break;
  }
  return found;
}

}  // namespace

std::optional<Conversion> try_conversion(std::string_view unit, std::string_view wanted) {
  const std::vector<Conversion> found = fitting_readings(unit, wanted);
  const auto agrees = [&](const Conversion& other) { return other.scale == found[0].scale; };
  if (found.empty() || !std::ranges::all_of(found, agrees)) return std::nullopt;
  return found[0];
}

bool is_unit(std::string_view text) {
  return !trimmed(text).empty() && !likely_readings(text).empty();
}

bool names_unit(std::string_view text) {
  return !text.empty() && (unit_scale(text) || (text.size() > 2 && is_unit(text)));
}

Conversion conversion(std::string_view unit, std::string_view wanted) {
  if (const auto found = try_conversion(unit, wanted)) return *found;
  const std::string expected = wanted.empty()
                                   ? "a plain number, % or ppm"
                                   : fmt::format("{} or another unit of its kind", wanted);
  if (!fitting_readings(unit, wanted).empty()) {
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

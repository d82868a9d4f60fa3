#include "sim/formats/config/quantity.h"

#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

using Wide = __int128_t;

constexpr const char* too_many_digits =
    "it has too many digits to hold exactly; a fraction such as 100/3 is exact";

/// A quantity cut where its number ends.
struct Parts {
  std::string_view digits;
  std::string_view unit;
};

bool starts_with_digit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

Parts cut(std::string_view text) {
  text = trimmed(text);
  const std::string_view number = text.starts_with('+') ? text.substr(1) : text;
  double value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (error == std::errc::result_out_of_range)
    throw InputError(in_quotes(text) + " is out of range");
  if (error != std::errc{} || !std::isfinite(value)) {
    throw InputError(in_quotes(text) + " is not a finite number");
  }
  const std::string_view unit = trimmed({end, number.end()});
  const bool is_reciprocal = unit.starts_with("1/");
  if (unit.find_first_of(",._'") == 0 || (starts_with_digit(unit) && !is_reciprocal)) {
    throw InputError(in_quotes(text) +
                     " is not a number: use a decimal point and no thousands separator");
  }
  return {{number.begin(), end}, unit};
}

long double to_si(std::string_view text, const SettingUnit& unit) {
  const Parts parts = cut(text);
  long double value = 0;
  std::from_chars(parts.digits.begin(), parts.digits.end(), value);
  if (parts.unit.empty()) {
    if (unit.symbol == "rad" && value != 0) {
      throw InputError(
          fmt::format("an angle needs its unit: '{0} deg' or '{0} rad'", parts.digits));
    }
    return value;
  }
  if (parts.unit == unit.symbol) return value;  // also one that converts to no other, such as dB
  const Conversion to = conversion(parts.unit, unit.symbol);
  if (to.offset != 0 && unit.kind == SettingUnit::Kind::unstated) {
    throw InputError(fmt::format("{} could be a temperature or a difference here; give it in {}",
                                 in_quotes(text), unit.symbol));
  }
  return value * to.scale + (unit.kind == SettingUnit::Kind::absolute ? to.offset : 0);
}

/// A positive fraction in lowest terms, whose arithmetic refuses to round.
struct Fraction {
  Wide top = 1;
  Wide bottom = 1;

  Fraction times(Wide by_top, Wide by_bottom) const {
    Fraction product;
    if (__builtin_mul_overflow(top, by_top, &product.top) ||
        __builtin_mul_overflow(bottom, by_bottom, &product.bottom)) {
      throw InputError(too_many_digits);
    }
    Wide divisor = product.top;
    for (Wide rest = product.bottom; rest != 0;) divisor = std::exchange(rest, divisor % rest);
    return {product.top / divisor, product.bottom / divisor};
  }
};

Fraction exact_decimal(std::string_view digits) {
  if (to_number(digits).value_or(0) <= 0) throw InputError("a rate must be above zero");
  const std::size_t exponent_at = digits.find_first_of("eE");
  auto exponent = static_cast<int>(
      exponent_at == std::string_view::npos ? 0 : *to_number(digits.substr(exponent_at + 1)));
  Fraction value{0, 1};
  bool after_point = false;
  for (const char c : digits.substr(0, exponent_at)) {
    if (c == '.') {
      after_point = true;
      continue;
    }
    value = value.times(10, 1);
    value.top += c - '0';
    if (after_point) --exponent;
  }
  for (; exponent > 0; --exponent) value = value.times(10, 1);
  for (; exponent < 0; ++exponent) value = value.times(1, 10);
  return value;
}

}  // namespace

double parse_quantity(std::string_view text, const SettingUnit& unit) {
  const auto value = static_cast<double>(to_si(text, unit));
  if (!std::isfinite(value)) throw InputError(in_quotes(text) + " is out of range");
  return value;
}

std::string_view unit_in(std::string_view text) { return cut(text).unit; }

bool has_another_zero(std::string_view text, const std::string& unit) {
  try {
    return to_si(text, absolute(unit)) != to_si(text, difference(unit));
  } catch (const InputError&) {
    return false;  // reading it reports the cause
  }
}

std::int64_t parse_duration_ns(std::string_view text) {
  constexpr long double longest_s = 2e9;  // 63 years: a sum of a few still fits in 64 bits
  const long double duration_s = to_si(text, "s");
  if (!(std::abs(duration_s) <= longest_s))
    throw InputError(in_quotes(text) + " is too long a time");
  return std::llround(duration_s * second);
}

Rate parse_rate(std::string_view text) {
  Parts parts = cut(text);
  Fraction rate = exact_decimal(parts.digits);
  if (parts.unit.starts_with('/') && starts_with_digit(trimmed(parts.unit.substr(1)))) {
    parts = cut(parts.unit.substr(1));
    const Fraction divisor = exact_decimal(parts.digits);
    rate = rate.times(divisor.bottom, divisor.top);
  }
  if (!parts.unit.empty()) {
    // Every unit of frequency is a whole number of these parts of a hertz.
    constexpr std::int64_t parts_per_hz = 86'400'000;
    const long double scale = conversion(parts.unit, "Hz").scale * parts_per_hz;
    if (!(scale >= 1 && scale < 1e18L))
      throw InputError(in_quotes(parts.unit) + " is out of range");
    rate = rate.times(std::llround(scale), parts_per_hz);
  }
  const double hz = static_cast<double>(rate.top) / static_cast<double>(rate.bottom);
  if (hz < 1e-6 || hz > 1e9) throw InputError("a rate must lie between 1e-6 Hz and 1 GHz");
  if (rate.top > INT64_MAX || rate.bottom > INT64_MAX) throw InputError(too_many_digits);
  return {static_cast<std::int64_t>(rate.top), static_cast<std::int64_t>(rate.bottom)};
}

std::string format_rate(Rate rate) {
  const bool is_short_decimal = 1'000'000 % rate.per_seconds == 0;
  if (is_short_decimal) return fmt::format("{} Hz", rate.hz());
  return fmt::format("{}/{} Hz", rate.samples, rate.per_seconds);
}

std::uint64_t parse_whole_number(std::string_view text) {
  text = trimmed(text);
  std::uint64_t whole = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
  if (error == std::errc{} && end == text.end()) return whole;
  const double value = to_number(text).value_or(-1);  // such as 1e6
  if (value < 0 || value > 0x1p53 || value != std::floor(value)) {
    throw InputError(in_quotes(text) + " is not a whole number of 0 or more");
  }
  return static_cast<std::uint64_t>(value);
}

}  // namespace hilsense

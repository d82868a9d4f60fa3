#pragma once

#include <optional>
#include <string_view>

namespace hilsense {

/// converted = value x scale + offset. A difference takes the scale alone.
struct Conversion {
  long double scale = 1;
  long double offset = 0;

  double operator()(double value) const { return static_cast<double>(value * scale + offset); }
  Conversion inverse() const { return {1 / scale, -offset / scale}; }
  Conversion then(const Conversion& next) const {
    return {scale * next.scale, offset * next.scale + next.offset};
  }
};

/// From `unit`, such as "deg/sqrt(h)", to `wanted`, such as "rad/s/sqrt(Hz)". Letter case is
/// forgiven where only one reading fits. Throws InputError for any other dimension; an angle
/// counts as a dimension of its own, so that rad/s is never taken for Hz.
Conversion conversion(std::string_view unit, std::string_view wanted);

/// The same, but gives nothing instead of throwing.
std::optional<Conversion> try_conversion(std::string_view unit, std::string_view wanted);

/// In any letter case.
bool is_unit(std::string_view text);

/// As a file's heading may spell one: a symbol exactly, or a word such as "Volt" in any case.
bool names_unit(std::string_view text);

/// The size in SI of `unit` as it is spelled, or nothing if it is not a unit.
std::optional<long double> unit_scale(std::string_view unit);

}  // namespace hilsense

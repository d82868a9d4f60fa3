#pragma once

#include <string>
#include <utility>

namespace hilsense {

/// A setting's unit. 25 degC is 298.15 K as a temperature and 25 K as a difference, so a setting
/// that may be in kelvin says which it is. One that does not refuses degC and degF, or warns of
/// them in a user's own model.
struct SettingUnit {
  enum class Kind { unstated, absolute, difference };

  std::string symbol;
  Kind kind = Kind::unstated;

  SettingUnit(const char* unit = "") : symbol(unit) {}         // NOLINT(*-explicit-*)
  SettingUnit(std::string unit, Kind stated = Kind::unstated)  // NOLINT(*-explicit-*)
      : symbol(std::move(unit)), kind(stated) {}
};

/// For a point on the unit's scale, such as a temperature or a limit.
inline SettingUnit absolute(std::string unit) {
  return {std::move(unit), SettingUnit::Kind::absolute};
}

/// For a distance along it, such as a deviation, a bias or an amplitude.
inline SettingUnit difference(std::string unit) {
  return {std::move(unit), SettingUnit::Kind::difference};
}

}  // namespace hilsense

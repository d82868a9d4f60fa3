#pragma once

#include <array>
#include <type_traits>
#include <vector>

#include "sim/plan/sensors/frame_format.h"

namespace hilsense {

/// Collects the arrays that a model's `fields` names.
struct FieldLister {
  std::vector<ArrayLayout> arrays;

  template <class Number, std::size_t Axes>
  void operator()(const char* name, const char* unit, const std::array<Number, Axes>& /*values*/,
                  FieldRole role = FieldRole::output) {
    constexpr bool is_float = std::is_same_v<Number, float>;
    constexpr bool is_double = std::is_same_v<Number, double>;
    static_assert(is_float || is_double || std::is_same_v<Number, std::int64_t>);
    static_assert(Axes >= 1 && Axes <= 32);
    using Kind = ArrayLayout::Number;
    arrays.push_back({name, unit,
                      is_float    ? Kind::float32
                      : is_double ? Kind::float64
                                  : Kind::int64,
                      Axes});
    arrays.back().role = role;
  }
};

}  // namespace hilsense

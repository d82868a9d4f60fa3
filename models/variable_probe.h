// What the topic of a variable shows: its value, with its faults.
#pragma once

#include <array>
#include <string_view>

#include "models/core/variable.h"

namespace hilsense {

struct VariableProbe {
  static constexpr std::string_view type = "variable";
  static constexpr std::string_view message = "Variable";
  static constexpr bool mounted = false;

  struct State {};
  using Sample = std::array<double, 1>;

  VariableReader variable;
  std::array<char, 48> unit{};

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }
  HILSENSE_HD static void advance(State& /*state*/, const Context& /*context*/,
                                  const Noise& /*noise*/) {}
  HILSENSE_HD Sample measure(const State& /*state*/, const Context& context,
                             const Noise& /*noise*/) const {
    return {variable.at(context)};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("values", unit.data(), sample);
  }
};

}  // namespace hilsense

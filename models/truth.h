// The true pose of a platform, or of a mount on it, and its derivatives. It has no errors.
#pragma once

#include <string_view>

#include "models/core/context.h"
#include "models/core/noise.h"

namespace hilsense {

struct Truth {
  static constexpr std::string_view type = "truth";
  static constexpr std::string_view message = "Truth";
  static constexpr bool mounted = true;

  struct State {};
  using Sample = Motion;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }
  HILSENSE_HD static void advance(State& /*state*/, const Context& /*context*/,
                                  const Noise& /*noise*/) {}
  HILSENSE_HD static Sample measure(const State& /*state*/, const Context& context,
                                    const Noise& /*noise*/) {
    return context.motion();
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("position", "m", to_array(sample.position));
    field("orientation", "", to_array(sample.world_from_body));
    field("velocity", "m/s", to_array(sample.velocity));
    field("acceleration", "m/s^2", to_array(sample.acceleration));
    field("angular_velocity", "rad/s", to_array(sample.angular_velocity));
    field("angular_acceleration", "rad/s^2", to_array(sample.angular_acceleration));
  }
};

}  // namespace hilsense

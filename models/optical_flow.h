// An optical flow sensor that looks down its mount's z axis. With w and v its angular and linear
// velocities in its own frame, and d the distance to the surface that it sees:
//
//   flow = errors(w_x + v_y / d, w_y - v_x / d), averaged since the last sample
//
// So a turn about an axis reads as a gyro would. With no surface in range, or above the highest
// rate that it can follow, the flow and the quality are zero.
// Left out: the surface's texture, light and own motion.
#pragma once

#include <array>
#include <numbers>
#include <string_view>

#include "models/core/context.h"
#include "models/core/error_chain.h"
#include "models/rays/beam.h"

namespace hilsense {

struct OpticalFlow {
  static constexpr std::string_view type = "optical_flow";
  static constexpr std::string_view message = "OpticalFlow";
  static constexpr bool mounted = true;
  static constexpr bool traces = true;

  struct State {
    ErrorChain<2>::State errors;
    Vec3 flow;  // at the instant of the sample
    bool is_tracking = false;
    Neighbours neighbours;
  };

  struct Sample {
    std::array<float, 2> flow;
    std::array<float, 1> quality;
  };

  Beam beam;
  double max_rate = 0;
  ErrorChain<2> errors;
  Temperature temperature;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  template <class Tracer>
  HILSENSE_HD void advance(State& state, const Context& context, const Noise& noise,
                           const Tracer& tracer) const {
    constexpr Rotation forward_to_down{{0, std::numbers::sqrt2 / 2, 0}, std::numbers::sqrt2 / 2};
    Motion motion = context.motion();
    const Vec3 velocity = motion.world_from_body.inverse() * motion.velocity;
    motion.world_from_body = motion.world_from_body * forward_to_down;
    const float distance = beam.nearest(motion, state.neighbours, context, tracer);
    const Vec3 flow{motion.angular_velocity.x + velocity.y / distance,
                    motion.angular_velocity.y - velocity.x / distance, 0};
    const Vec3 mean = state.is_tracking ? 0.5 * (state.flow + flow) : flow;
    state.flow = flow;
    state.is_tracking =
        distance != no_return && distance >= beam.min_range && norm(flow) <= max_rate;
    errors.advance(state.errors,
                   state.is_tracking ? std::array{mean.x, mean.y} : std::array<double, 2>{},
                   context.sample, noise);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    if (!state.is_tracking) return {};
    return {
        errors.measure(state.errors, temperature.kelvin(context.time_s()), context.sample, noise),
        {1}};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("flow", "rad/s", sample.flow);
    field("quality", "", sample.quality);
  }
};

}  // namespace hilsense

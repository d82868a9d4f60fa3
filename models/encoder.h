// A wheel that rolls along its mount's forward axis. With d the signed distance since sample 0:
//
//   rolled = (1 + slip) d + a random walk over the distance
//   counts = floor(counts_per_turn rolled / (2 pi radius (1 + radius_error)))
//
// The total angle is quantised, not each step, so no fraction of a count is ever lost.
// Left out: steering, skids, and the tyre's deformation.
#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "models/core/context.h"
#include "models/core/counts.h"
#include "models/core/noise.h"
#include "models/motion/odometer.h"

namespace hilsense {

struct Encoder {
  static constexpr std::string_view type = "encoder";
  static constexpr std::string_view message = "Encoder";
  static constexpr bool mounted = true;

  struct State {
    double rolled = 0;
    std::int64_t sample = 0;  // up to which it has rolled
    Odometer::State odometer;
  };

  using Sample = std::array<std::int64_t, 1>;

  double counts_per_metre = 1;
  double slip = 0;
  double slip_per_root_metre = 0;
  int counter_bits = 64;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  HILSENSE_HD void advance(State& state, const Context& context, const Noise& noise) const {
    constexpr Channel channel = Channel::named("slip");
    const bool is_live = context.placement.trajectory.is_live();
    const std::int64_t from_ns =
        is_live ? context.time_ns : context.placement.clock.time_ns(state.sample);
    const double speed = mean_speed_since(from_ns, context);
    const double distance = is_live ? Odometer::advance(state.odometer, context, speed)
                                    : speed * seconds(context.time_ns - from_ns);
    state.sample = context.sample;
    if (context.sample == 0) return;
    state.rolled += (1 + slip) * distance;
    if (slip_per_root_metre > 0)
      state.rolled += slip_per_root_metre * std::sqrt(std::abs(distance)) *
                      noise.normal(channel, context.sample);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& /*context*/,
                             const Noise& /*noise*/) const {
    constexpr double rounding_guard = 1e-4;  // or a wheel at rest could flicker between -1 and 0
    const auto counts =
        static_cast<std::int64_t>(std::floor(counts_per_metre * state.rolled + rounding_guard));
    return {wrapped_count(static_cast<std::uint64_t>(counts), counter_bits)};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("counts", "", sample);
  }

 private:
  /// Two-point Gauss quadrature in short steps, so that a slow encoder counts what a fast one does.
  HILSENSE_HD static double mean_speed_since(std::int64_t from_ns, const Context& context) {
    constexpr double longest_step_s = 0.02;
    constexpr double most_steps = 5000;
    constexpr double node = 0.28867513459481287;  // 1 / sqrt(12)
    const double span_s = seconds(context.time_ns - from_ns);
    const double steps = std::fmin(std::fmax(std::ceil(span_s / longest_step_s), 1.0), most_steps);
    double speeds = 0;
    for (int i = 0; i < 2 * static_cast<int>(steps); ++i) {
      const int step = i / 2;
      const double share = (step + 0.5 + (i % 2 == 0 ? -node : node)) / steps;
      const Motion motion = context.motion_at(seconds(from_ns) + share * span_s);
      speeds += (motion.world_from_body.inverse() * motion.velocity).x;
    }
    return speeds / (2 * steps);
  }
};

}  // namespace hilsense

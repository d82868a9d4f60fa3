// An IMU whose samples are means over the period T that ends at each, as in one that integrates:
//
//   acceleration     = (v - v before) / T, seen from the attitude halfway between the two samples
//   angular velocity = the rotation vector from the attitude before to this one, over T
//
// "Before" is what the last sample saw, so the samples add up to the true change whatever happened
// between them. The first sample is instantaneous, and so is one after the platform was put
// somewhere else. It is a model of its own, so that other IMUs do not carry its state.
#pragma once

#include "models/imu.h"

namespace hilsense {

struct MeanImu {
  static constexpr std::string_view type = Imu::type;
  static constexpr std::string_view message = Imu::message;
  static constexpr bool mounted = true;
  static constexpr bool spills = true;

  struct State {
    Imu::State errors;
    Vec3 position;
    Vec3 velocity;
    Rotation attitude;
    std::int64_t time_ns = -1;  // if the motion was known then
  };

  using Sample = Imu::Sample;

  Imu imu;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  HILSENSE_HD void advance(State& state, const Context& context, const Noise& noise) const {
    const Motion now = context.motion();
    const Imu::Sensed input = imu.input_of(mean_since(state, now, context.time_ns), context);
    imu.step(state.errors, imu.drive(input, context, noise), context.sample);
    state.position = now.position;
    state.velocity = now.velocity;
    state.attitude = now.world_from_body;
    state.time_ns = is_known(context) ? context.time_ns : -1;
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    return imu.measure(state.errors, context, noise);
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    imu.fields(sample, field);
  }

 private:
  HILSENSE_HD static bool is_known(const Context& context) {
    const Trajectory& path = context.placement.trajectory;
    return !path.is_live() ||
           path.live.history_of(context.member(), context.tables).next_after(context.time_ns) > 0;
  }

  HILSENSE_HD static Motion mean_since(const State& before, Motion now, std::int64_t time_ns) {
    constexpr double longest_slip = 1;  // that the velocities need not account for
    constexpr double widest_turn = 3;   // two attitudes cannot tell over half a turn
    const double span_s = seconds(time_ns - before.time_ns);
    const Vec3 change = now.velocity - before.velocity;
    const Vec3 slip =
        now.position - before.position - span_s / 2 * (before.velocity + now.velocity);
    if (before.time_ns < 0 || norm(slip) > longest_slip + span_s * norm(change)) return now;
    if (span_s * norm(now.angular_velocity) < widest_turn)
      now.angular_velocity =
          1 / span_s * (before.attitude.inverse() * now.world_from_body).to_vector();
    now.world_from_body =
        before.attitude * Rotation::from_vector(span_s / 2 * now.angular_velocity);
    now.acceleration = 1 / span_s * change;
    return now;
  }
};

}  // namespace hilsense

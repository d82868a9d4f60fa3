// A strapdown IMU. With R = world_from_sensor, a the mount's acceleration (lever arm included),
// v its velocity, w its angular velocity and W the Earth's (zero unless asked for):
//
//   f     = R^T (a + 2 W x v + g up) + vibration
//   accel = errors(A f)
//   gyro  = errors(B (w + R^T W + vibration) + G f)
//
// The rows of A and B are the misaligned sensing axes, and G is the g-sensitivity. Samples are
// instantaneous; MeanImu averages them over the period. Vibration passes each error chain's
// low-pass filter before it is sampled. Left out: the change of g with place, and vibration's
// effect on the path.
#pragma once

#include <array>
#include <string_view>

#include "models/core/context.h"
#include "models/core/contract.h"
#include "models/core/error_chain.h"
#include "models/core/variable.h"
#include "models/signals/complex.h"
#include "models/signals/noise_shaping.h"

namespace hilsense {

/// As each triad senses it: along its own axes, and after its filter.
struct VibrationTone {
  struct Sensed {
    Vec3 amplitude;
    double phase_turns = 0;
  };

  double frequency_hz = 0;
  Sensed accel;
  Sensed gyro;
};

/// The vibration of an unbalanced rotor, which grows with the square of its speed.
struct RotorTone {
  VariableReader shaft;  // scaled to the tone's turns a second
  double phase_turns = 0;
  Vec3 accel;  // along the sensing axes, at 1 Hz
  Vec3 gyro;
};

struct Imu {
  static constexpr std::string_view type = "imu";
  static constexpr std::string_view message = "Imu";
  static constexpr bool mounted = true;

  struct Triad {
    Mat3 sensing_axes;
    Vec3 vibration_deviation;
    NoiseShaping shaping;
    ErrorChain<3> errors;
  };

  struct State {
    ErrorChain<3>::State accel;
    ErrorChain<3>::State gyro;
  };

  struct Sample {
    std::array<float, 3> accel;
    std::array<float, 3> gyro;
    std::array<float, 4> orientation;
    std::array<float, 3> accel_bias;
    std::array<float, 3> gyro_bias;
  };

  /// A value along the sensing axes of each triad.
  struct Sensed {
    Vec3 accel;
    Vec3 gyro;
  };

  struct Drive {
    Sensed input;
    ErrorChain<3>::Drift accel;
    ErrorChain<3>::Drift gyro;
  };

  Triad accel;
  Triad gyro;
  Mat3 g_sensitivity;
  Table<VibrationTone> tones;
  Table<RotorTone> rotor_tones;
  double averaging_s = 0;  // of a MeanImu
  Temperature temperature;
  Vec3 earth_rotation;  // world frame
  bool reports_orientation = false;
  Vec3 orientation_deviation;
  bool reports_bias = false;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  HILSENSE_HD Drive drive(const Context& context, const Noise& noise) const {
    return drive(input_of(context.motion(), context), context, noise);
  }

  HILSENSE_HD Sensed input_of(const Motion& motion, const Context& context) const {
    const Rotation sensor_from_world = motion.world_from_body.inverse();
    const Vec3 coriolis = 2 * cross(earth_rotation, motion.velocity);
    return sensed(sensor_from_world * (motion.acceleration + coriolis +
                                       standard_gravity * context.up_at(motion.position)),
                  motion.angular_velocity + sensor_from_world * earth_rotation);
  }

  HILSENSE_HD Drive drive(Sensed input, const Context& context, const Noise& noise) const {
    if (accel.errors.bandwidth.pole > 0 || gyro.errors.bandwidth.pole > 0) {
      add_broadband(input, accel.shaping.now, gyro.shaping.now, context.sample, noise);
      add_broadband(input, accel.shaping.before, gyro.shaping.before,
                    context.sample == 0 ? 0 : context.sample - 1, noise);
    }
    return {input, accel.errors.drift(context.sample, noise),
            gyro.errors.drift(context.sample, noise)};
  }

  HILSENSE_HD void step(State& state, const Drive& drive, std::int64_t sample) const {
    accel.errors.step(state.accel, to_array(drive.input.accel), drive.accel, sample);
    gyro.errors.step(state.gyro, to_array(drive.input.gyro), drive.gyro, sample);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    const double kelvin = temperature.kelvin(context.time_s());
    Sensed filtered;
    add_broadband(filtered, accel.shaping.bypass, gyro.shaping.bypass, context.sample, noise);
    for (const VibrationTone& tone : context.tables[tones]) {
      const double turns = tone.frequency_hz * context.time_s();
      filtered.accel += sine_of_turns(turns + tone.accel.phase_turns) * tone.accel.amplitude;
      filtered.gyro += sine_of_turns(turns + tone.gyro.phase_turns) * tone.gyro.amplitude;
    }
    for (const RotorTone& tone : context.tables[rotor_tones]) add_rotor(filtered, tone, context);
    Sample sample{};
    sample.accel =
        accel.errors.measure(state.accel, kelvin, context.sample, noise, to_array(filtered.accel));
    sample.gyro =
        gyro.errors.measure(state.gyro, kelvin, context.sample, noise, to_array(filtered.gyro));
    if (reports_orientation) sample.orientation = to_floats(to_array(orientation(context, noise)));
    sample.accel_bias = to_floats(accel.errors.bias(state.accel, kelvin));
    sample.gyro_bias = to_floats(gyro.errors.bias(state.gyro, kelvin));
    return sample;
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("accel", "m/s^2", sample.accel);
    field("gyro", "rad/s", sample.gyro);
    if (reports_orientation) field("orientation", "", sample.orientation);
    if (!reports_bias) return;
    field("accel_bias", "m/s^2", sample.accel_bias, FieldRole::truth);
    field("gyro_bias", "rad/s", sample.gyro_bias, FieldRole::truth);
  }

  HILSENSE_HD Sensed sensed(Vec3 force, Vec3 rate) const {
    return {accel.sensing_axes * force, gyro.sensing_axes * rate + g_sensitivity * force};
  }

 private:
  /// It passes the filters as a steady tone of its present frequency would.
  HILSENSE_HD void add_rotor(Sensed& sum, const RotorTone& tone, const Context& context) const {
    const VariableSource::Piece piece =
        tone.shaft.source.piece(context.tables, tone.shaft.first, context.time_ns);
    const double hz = tone.shaft.scale * piece.at(context.time_ns);
    const double span_turns = hz * averaging_s;
    const double mean_gain =
        span_turns == 0 ? 1 : sine_of_turns(span_turns / 2) / (pi * span_turns);
    const Complex wave = Complex::of_turns(tone.shaft.scale * piece.integral(context.time_ns) +
                                           tone.phase_turns - span_turns / 2) *
                         (mean_gain * hz * hz);
    const auto passed = [&](const Triad& triad) {
      const double pole = triad.errors.bandwidth.pole;
      return (pole > 0 ? wave * Complex{1, two_pi * hz / pole}.inverse() : wave).imaginary;
    };
    sum.accel += passed(accel) * tone.accel;
    sum.gyro += passed(gyro) * tone.gyro;
  }

  HILSENSE_HD void add_broadband(Sensed& sum, double accel_weight, double gyro_weight,
                                 std::int64_t sample, const Noise& noise) const {
    if (is_zero(accel.vibration_deviation) && is_zero(gyro.vibration_deviation)) return;
    constexpr Channel channel = Channel::named("vibration");
    const auto n = noise.normals<6>(channel, sample);
    const Sensed shake = sensed(per_axis_product(accel.vibration_deviation, {n[0], n[1], n[2]}),
                                per_axis_product(gyro.vibration_deviation, {n[3], n[4], n[5]}));
    sum.accel += accel_weight * accel.shaping.share(sample) * shake.accel;
    sum.gyro += gyro_weight * gyro.shaping.share(sample) * shake.gyro;
  }

  HILSENSE_HD Rotation orientation(const Context& context, const Noise& noise) const {
    constexpr Channel channel = Channel::named("orientation");
    const Vec3 normals = to_vector(noise.normals<3>(channel, context.sample));
    return context.motion().world_from_body *
           Rotation::from_vector(per_axis_product(orientation_deviation, normals));
  }
};

}  // namespace hilsense

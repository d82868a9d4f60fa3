#include "models/imu.h"

#include <algorithm>
#include <cmath>

#include "sim/plan/sensors/error_terms.h"
#include "sim/plan/sensors/filtering.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {
namespace {

/// Unit vectors along the three sensing axes.
Mat3 read_sensing_axes(Section misalignment) {
  const auto lean = [&](const std::string& pair) {
    const std::string help =
        std::string("Angle by which the ") + pair[0] + " axis tilts toward " + pair[1];
    return std::tan(misalignment.number({pair, help, "rad", {-0.5, 0.5}}, 0));
  };
  return {unit(Vec3{1, lean("xy"), lean("xz")}), unit(Vec3{lean("yx"), 1, lean("yz")}),
          unit(Vec3{lean("zx"), lean("zy"), 1})};
}

Imu::Triad read_triad(Section& section, const Measurand& measurand, const Setup& setup) {
  Imu::Triad triad;
  triad.errors = read_error_terms<3>(section, measurand, setup);
  triad.errors.converter = read_converter(section, measurand.unit);
  triad.shaping = noise_shaping(triad.errors.bandwidth, setup.rate_hz);
  triad.sensing_axes =
      read_sensing_axes(section.child({"misalignment", "Misalignment of the sensing axes"}));
  return triad;
}

/// The filter's, and that of the mean over a period.
Response tone_response(const Imu& imu, const Imu::Triad& triad, double frequency_hz) {
  const Response filter = response_of(triad.errors.bandwidth, frequency_hz);
  const double turns = frequency_hz * imu.averaging_s;
  if (turns == 0) return filter;
  return {filter.gain * std::sin(pi * turns) / (pi * turns), filter.phase_turns - turns / 2};
}

struct Tones {
  std::vector<VibrationTone> steady;
  std::vector<RotorTone> of_rotors;
};

/// One tone for each element of the shaft, so that one line serves all the rotors of a vehicle.
void read_rotor_tones(Section& tone, const Setup& setup, RotorTone model,
                      std::vector<RotorTone>& tones) {
  const std::vector<VariableReader> shafts = setup.variables.read_shafts(
      tone, {"shaft", "Or a variable with the speeds of rotors, each of which adds such a tone"});
  const double order =
      tone.number({"order", "With `shaft`: cycles in each turn", "", {0, 1e4, true}}, 1);
  const std::optional<double> speed = tone.optional_number(
      {"at_speed",
       "With `shaft`: the speed at which the amplitudes hold; they grow with its square",
       "rad/s",
       {1e-3, 1e9}});
  for (const char* key : {"order", "at_speed"}) tone.only_with(key, tone.has("shaft"), "'shaft'");
  if (tone.has("shaft")) tone.require("at_speed");
  const double per_square_hz = std::pow(order * speed.value_or(1) / two_pi, -2);
  model.accel = per_square_hz * model.accel;
  model.gyro = per_square_hz * model.gyro;
  for (const VariableReader& shaft : shafts) {
    constexpr double golden_turns = 0.381966;  // rotors that start alike must not shake in step
    (model.shaft = shaft).scale *= order;
    tones.push_back(model);
    model.phase_turns += golden_turns;
  }
}

void read_tone(Section& tone, const Setup& setup, const Imu& imu, Tones& tones) {
  const double frequency_hz =
      tone.optional_number({"frequency", "Frequency", "Hz", {0, 1e9, true}}).value_or(0);
  const double phase_turns = tone.number({"phase", "Phase at time zero", "rad"}, 0) / two_pi;
  const Vec3 force = tone.per_axis({"accel", "Amplitude of acceleration", "m/s^2"});
  const Vec3 rate = tone.per_axis({"gyro", "Amplitude of angular velocity", "rad/s"});
  const Imu::Sensed amplitude = imu.sensed(force, rate);
  read_rotor_tones(tone, setup, {{}, phase_turns, amplitude.accel, amplitude.gyro},
                   tones.of_rotors);
  for (const char* key : {"frequency", "shaft"})
    tone.only_with(key, tone.has("accel") || tone.has("gyro"), "'accel' or 'gyro'");
  if (tone.prefers("shaft", "frequency")) return;
  if (!tone.documenting()) tone.require("frequency");

  const Response accel = tone_response(imu, imu.accel, frequency_hz);
  const Response gyro = tone_response(imu, imu.gyro, frequency_hz);
  warn_of_folding(
      tone, "frequency", frequency_hz, setup.rate_hz,
      std::max(is_zero(force) ? 0 : std::abs(accel.gain), is_zero(rate) ? 0 : std::abs(gyro.gain)));
  tones.steady.push_back({frequency_hz,
                          {accel.gain * amplitude.accel, phase_turns + accel.phase_turns},
                          {gyro.gain * amplitude.gyro, phase_turns + gyro.phase_turns}});
}

void read_vibration(Section vibration, const Setup& setup, Imu& imu) {
  Tones tones;
  for (Section& tone : vibration.items({"tones", "List of sinusoidal components"}))
    read_tone(tone, setup, imu, tones);
  imu.tones = setup.tables.add(tones.steady);
  imu.rotor_tones = setup.tables.add(tones.of_rotors);
  const double root_rate = std::sqrt(setup.rate_hz);
  imu.accel.vibration_deviation =
      root_rate * vibration.per_axis({"accel_density", "Noise density of broadband acceleration",
                                      "m/s^2/sqrt(Hz)", non_negative});
  imu.gyro.vibration_deviation =
      root_rate * vibration.per_axis({"gyro_density", "Noise density of broadband angular velocity",
                                      "rad/s/sqrt(Hz)", non_negative});
}

}  // namespace

template <>
Imu read_model<Imu>(Section& sensor, const Setup& setup) {
  Imu imu;
  if (sensor.choice(
          {"sampling", "A sample is the motion at its instant, or its mean since the last sample"},
          {"instant", "mean"}, 0) == 1)
    imu.averaging_s = 1 / setup.rate_hz;
  Section accel = sensor.child({"accel", "The accelerometer's errors"});
  imu.accel = read_triad(accel, {"accel", "m/s^2"}, setup);
  Section gyro = sensor.child({"gyro", "The gyroscope's errors"});
  imu.gyro = read_triad(gyro, {"gyro", "rad/s"}, setup);
  imu.g_sensitivity = gyro.matrix(
      {"g_sensitivity", "Angular rate error per unit of specific force; may be a 3 x 3 matrix",
       "rad/s/(m/s^2)"});

  imu.temperature = read_temperature(sensor);
  check_temperature_has_effect(sensor, {accel, gyro});
  read_vibration(sensor.child({"vibration", "Vibration of the mount, in the sensor's axes"}), setup,
                 imu);

  if (sensor.flag({"earth_rotation", "Include the Earth's rotation, at the origin's latitude"},
                  false)) {
    const double latitude = setup.world.origin().latitude_deg * radians_per_degree;
    imu.earth_rotation = earth_rate * Vec3{0, std::cos(latitude), std::sin(latitude)};
  }
  imu.reports_orientation = sensor.flag({"orientation", "Also publish the orientation"}, false);
  imu.orientation_deviation = sensor.per_axis(
      {"orientation_noise", "Standard deviation of the orientation about each of the sensor's axes",
       "rad", non_negative});
  sensor.only_with("orientation_noise", imu.reports_orientation, "'orientation: true'");
  if (imu.reports_orientation) setup.figures.orientation_deviation = imu.orientation_deviation;
  imu.reports_bias = read_true_bias(sensor);
  return imu;
}

}  // namespace hilsense

#include "sim/bridges/mavlink/messages.h"

#include "models/earth/ned.h"

namespace hilsense::bridges::mavlink {
namespace {

using std::int16_t, std::int32_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

/// PX4 turns the first IMU's readings into 16-bit counts, which would wrap at the full range.
void put_within(Bytes& bytes, Vec3 reading, double range) {
  const double most = range * INT16_MAX / (INT16_MAX + 1);
  for (const double value : to_array(forward_right_down(reading)))
    put<float>(bytes, std::clamp(value, -most, most));
}

/// In the standard troposphere.
double pressure_altitude(double pressure) {
  return 44330.77 * (1 - std::pow(pressure / 101325, 0.190263));
}

/// A MAV_SENSOR_ORIENTATION.
int orientation_of(const Rotation& mount) {
  constexpr int up = 24;
  constexpr int down = 25;
  constexpr int custom = 100;
  const double aligned = std::cos(radians_per_degree);
  const Vec3 axis = forward_right_down(mount * Vec3{1, 0, 0});
  if (std::abs(axis.z) > aligned) return axis.z > 0 ? down : up;
  for (int eighth = 0; eighth < 8; ++eighth) {
    if (dot(axis, {std::cos(eighth * pi / 4), std::sin(eighth * pi / 4), 0}) > aligned)
      return eighth;
  }
  return custom;
}

/// The vehicle's own heading in hundredths of a degree, with 36,000 for north and zero for none.
std::int64_t yaw_of(const Fix& fix, const Source& receiver) {
  const auto& baseline = receiver.info.figures().baseline();
  if (!fix.bearing || baseline.size() != 3) return 0;
  const Vec3 on_body =
      mount_rotation_of(receiver.info) * Vec3{baseline[0], baseline[1], baseline[2]};
  if (std::hypot(on_body.x, on_body.y) < 0.01) return 0;  // one antenna is above the other
  const std::int64_t yaw =
      Fix::in_steps(fix.bearing->heading + std::atan2(on_body.y, on_body.x), 100);
  return yaw == 0 ? 36'000 : yaw;
}

/// In cm^2. PX4 takes the 255 that means unknown for a number, and zero for unknown.
int variance_of(const Source& finder) {
  const auto& arrays = finder.info.arrays();
  const double deviation =
      arrays.empty() || arrays[0].deviation().empty() ? 0 : arrays[0].deviation(0);
  return std::min<int>(saturated<uint8_t>(1e4 * deviation * deviation), UINT8_MAX - 1);
}

}  // namespace

Bytes heartbeat_payload() {
  Bytes bytes;
  put<uint32_t>(bytes, 0);
  put<uint8_t>(bytes, /* generic */ 0, /* no autopilot */ 8, 0, /* active */ 4, /* version */ 3);
  return bytes;
}

Bytes sensor_payload(std::int64_t time_us, const Readings& readings, int id) {
  constexpr double gauss_per_tesla = 1e4;
  const Vec3 field = gauss_per_tesla * forward_right_down(readings.field.value_or(Vec3{}));
  const AirReading air = readings.air.value_or(AirReading{0, zero_celsius_k});
  Bytes bytes;
  bytes.reserve(longest_frame);
  put<uint64_t>(bytes, time_us);
  put_within(bytes, readings.accel.value_or(Vec3{}), 16 * standard_gravity);
  put_within(bytes, readings.gyro.value_or(Vec3{}), 2000 * radians_per_degree);
  put<float>(bytes, field.x, field.y, field.z, air.pressure / 100,
             readings.differential_pressure.value_or(0) / 100,
             readings.air ? pressure_altitude(air.pressure) : 0,
             air.temperature_k - zero_celsius_k);
  put<uint32_t>(bytes, (readings.accel ? 0x7 : 0) | (readings.gyro ? 0x38 : 0) |
                           (readings.field ? 0x1C0 : 0) |
                           (readings.differential_pressure ? 0x400 : 0) |
                           (readings.air ? 0x1A00 : 0));
  put<uint8_t>(bytes, id);
  return bytes;
}

Bytes gps_payload(const Fix& fix, const Source& receiver, int id) {
  constexpr int no_fix = 1;  // zero would mean no receiver
  const double unknown = fix.exists() ? 0 : UINT16_MAX;
  Bytes bytes;
  put<uint64_t>(bytes, std::max<std::int64_t>(fix.unix_ns, 0) / microsecond);
  put_rounded<int32_t>(bytes, 1e7 * fix.latitude, 1e7 * fix.longitude, 1e3 * fix.altitude);
  // PX4 reads eph and epv as centimetres, where the specification has dilutions.
  put_rounded<uint16_t>(bytes, unknown + 100 * fix.horizontal_accuracy(),
                        unknown + 100 * fix.position_accuracy.z,
                        unknown + 100 * fix.ground_speed());
  put_rounded<int16_t>(bytes, 100 * fix.velocity.y, 100 * fix.velocity.x, -100 * fix.velocity.z);
  put<uint16_t>(bytes, fix.exists() ? fix.course(100) : UINT16_MAX);
  put<uint8_t>(bytes, fix.exists() ? static_cast<int>(fix.type) : no_fix, fix.satellites, id);
  put<uint16_t>(bytes, yaw_of(fix, receiver));
  return bytes;
}

Bytes distance_payload(std::int64_t time_ns, double range, Reach reach, const Source& finder,
                       int id) {
  const Rotation mount = mount_rotation_of(finder.info);
  const double cone = finder.info.figures().field_of_view();
  const bool is_valid = range >= reach.least && range <= reach.most;
  const Vec3 turn = forward_right_down(mount.xyz);
  Bytes bytes;
  put<uint32_t>(bytes, time_ns / millisecond);
  put_rounded<uint16_t>(bytes, 100 * reach.least, 100 * reach.most,
                        range <= reach.most ? 100 * range : 100 * reach.most + 1);
  put<uint8_t>(bytes, /* laser */ 0, id, orientation_of(mount), variance_of(finder));
  put<float>(bytes, cone, cone, mount.w, turn.x, turn.y, turn.z);
  put<uint8_t>(bytes, /* signal quality */ is_valid ? 100 : 1);
  return bytes;
}

Bytes flow_payload(std::int64_t time_ns, Vec3 flow, double quality, const Source& sensor, int id) {
  const Vec3 angle = seconds(sensor.period_ns()) * forward_right_down(flow);
  Bytes bytes;
  put<uint64_t>(bytes, time_ns / microsecond);
  put_rounded<uint32_t>(bytes, 1e6 * seconds(sensor.period_ns()));
  put<float>(bytes, angle.x, angle.y, /* it has no gyro */ NAN, NAN, NAN);
  put<uint32_t>(bytes, 0);
  put<float>(bytes, /* nor a distance */ -1);
  put<int16_t>(bytes, /* temperature */ 0);
  put_rounded<uint8_t>(bytes, id, UINT8_MAX * quality);
  return bytes;
}

Bytes state_payload(const TrueState& state, const v1::Origin& origin) {
  const Geodetic home{origin.latitude() * radians_per_degree,
                      origin.longitude() * radians_per_degree,
                      origin.altitude() + origin.geoid_separation()};
  const Earth earth{Earth::centred(home), home.local_from_earth().transposed(),
                    origin.geoid_separation()};
  const Motion& motion = state.motion;
  const Geodetic place = earth.locate(earth.earth_centred(motion.position));
  const Motion local = placed(motion, {{}, home.turn_to(place)});
  const Rotation attitude = ned_attitude(local.world_from_body);
  const Vec3 spin = forward_right_down(motion.angular_velocity);
  const Vec3 velocity = 100 * north_east_down(local.velocity);
  const Vec3 force = forward_right_down(local.world_from_body.inverse() *
                                        (local.acceleration + Vec3{0, 0, standard_gravity}));
  const Vec3 milli_g = 1e3 / standard_gravity * force;
  Bytes bytes;
  put<uint64_t>(bytes, state.time_ns / microsecond);
  put<float>(bytes, attitude.w, attitude.xyz.x, attitude.xyz.y, attitude.xyz.z, spin.x, spin.y,
             spin.z);
  put_rounded<int32_t>(bytes, 1e7 * place.latitude / radians_per_degree,
                       1e7 * place.longitude / radians_per_degree, 1e3 * place.altitude);
  put_rounded<int16_t>(bytes, velocity.x, velocity.y, velocity.z, /* airspeeds */ 0, 0, milli_g.x,
                       milli_g.y, milli_g.z);
  return bytes;
}

std::optional<std::int64_t> read_state_interval_ns(const Message& message) {
  constexpr uint16_t set_message_interval = 511;
  if (message.id != command_long.id || get<uint16_t>(message.payload, 28) != set_message_interval ||
      saturated<uint32_t>(get<float>(message.payload, 0)) != hil_state_quaternion.id)
    return std::nullopt;
  return saturated<int32_t>(get<float>(message.payload, 4)) * microsecond;
}

std::optional<Controls> read_controls(const Message& message) {
  if (message.id != hil_actuator_controls.id) return std::nullopt;
  Controls controls;
  controls.time_us = get<uint64_t>(message.payload, 0);
  controls.is_lockstep = (get<uint64_t>(message.payload, 8) & 1) != 0;
  for (std::size_t i = 0; i < controls.channels.size(); ++i)
    controls.channels[i] = get<float>(message.payload, 16 + sizeof(float) * i);
  controls.is_armed = (get<uint8_t>(message.payload, 80) & 128) != 0;
  return controls;
}

}  // namespace hilsense::bridges::mavlink

#include "sim/bridges/mavlink/messages.h"

namespace hilsense::bridges::mavlink {
namespace {

using std::int16_t, std::int32_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

Vec3 forward_right_down(Vec3 v) { return {v.x, -v.y, -v.z}; }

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

}  // namespace

Bytes heartbeat_payload() {
  Bytes bytes;
  put<uint32_t>(bytes, 0);
  put<uint8_t>(bytes, /* generic */ 0, /* no autopilot */ 8, 0, /* active */ 4, /* version */ 3);
  return bytes;
}

Bytes sensor_payload(std::int64_t time_us, const Readings& readings) {
  constexpr double gauss_per_tesla = 1e4;
  const Inertial inertial = readings.inertial.value_or(Inertial{});
  const Vec3 field = gauss_per_tesla * forward_right_down(readings.field.value_or(Vec3{}));
  const AirReading air = readings.air.value_or(AirReading{0, zero_celsius_k});
  Bytes bytes;
  bytes.reserve(longest_frame);
  put<uint64_t>(bytes, time_us);
  put_within(bytes, inertial.accel, 16 * standard_gravity);
  put_within(bytes, inertial.gyro, 2000 * radians_per_degree);
  put<float>(bytes, field.x, field.y, field.z, air.pressure / 100, /* differential */ 0,
             readings.air ? pressure_altitude(air.pressure) : 0,
             air.temperature_k - zero_celsius_k);
  put<uint32_t>(bytes, (readings.inertial ? 0x3F : 0) | (readings.field ? 0x1C0 : 0) |
                           (readings.air ? 0x1A00 : 0));
  put<uint8_t>(bytes, /* id */ 0);
  return bytes;
}

Bytes gps_payload(const Fix& fix, int id) {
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
  return bytes;
}

Bytes distance_payload(std::int64_t time_ns, double range, Reach reach, const Rotation& mount,
                       int id) {
  const bool is_valid = range >= reach.least && range <= reach.most;
  const Vec3 turn = forward_right_down(mount.xyz);
  Bytes bytes;
  put<uint32_t>(bytes, time_ns / millisecond);
  put_rounded<uint16_t>(bytes, 100 * reach.least, 100 * reach.most,
                        range <= reach.most ? 100 * range : 100 * reach.most + 1);
  put<uint8_t>(bytes, /* laser */ 0, id, orientation_of(mount), /* variance unknown */ UINT8_MAX);
  put<float>(bytes, /* fields of view */ 0, 0, mount.w, turn.x, turn.y, turn.z);
  put<uint8_t>(bytes, /* signal quality */ is_valid ? 100 : 1);
  return bytes;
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

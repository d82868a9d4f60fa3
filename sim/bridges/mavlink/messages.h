// The payloads of MAVLink's simulation messages, from readings in our own units and axes.
#pragma once

#include <array>

#include "models/core/rotation.h"
#include "sim/bridges/gnss/fix.h"
#include "sim/bridges/mavlink/framing.h"

namespace hilsense::bridges::mavlink {

struct Inertial {
  Vec3 accel;
  Vec3 gyro;
};

struct AirReading {
  double pressure;
  double temperature_k;
};

/// What is new since the last HIL_SENSOR.
struct Readings {
  std::optional<Inertial> inertial;
  std::optional<Vec3> field;
  std::optional<AirReading> air;
};

struct Reach {
  double least = 0;
  double most = 100;
};

Bytes heartbeat_payload();
Bytes sensor_payload(std::int64_t time_us, const Readings& readings);
Bytes gps_payload(const Fix& fix, int id);
Bytes distance_payload(std::int64_t time_ns, double range, Reach reach, const Rotation& mount,
                       int id);

/// HIL_ACTUATOR_CONTROLS
struct Controls {
  std::uint64_t time_us = 0;
  std::array<float, 16> channels{};
  bool is_armed = false;
  bool is_lockstep = false;
};

/// Nothing for any other message.
std::optional<Controls> read_controls(const Message& message);

}  // namespace hilsense::bridges::mavlink

// The payloads of MAVLink's simulation messages, from readings in our own units and axes.
#pragma once

#include "sim/bridges/autopilot/controls.h"
#include "sim/bridges/autopilot/vehicle.h"
#include "sim/bridges/gnss/fix.h"
#include "sim/bridges/mavlink/framing.h"

namespace hilsense::bridges::mavlink {

struct AirReading {
  double pressure;
  double temperature_k;
};

/// What is new since the last HIL_SENSOR of one id.
struct Readings {
  std::optional<Vec3> accel{};
  std::optional<Vec3> gyro{};
  std::optional<Vec3> field{};
  std::optional<AirReading> air{};
  std::optional<double> differential_pressure{};

  bool is_empty() const { return !accel && !gyro && !field && !air && !differential_pressure; }
};

Bytes heartbeat_payload();
Bytes sensor_payload(std::int64_t time_us, const Readings& readings, int id);
Bytes gps_payload(const Fix& fix, const Source& receiver, int id);
Bytes distance_payload(std::int64_t time_ns, double range, Reach reach, const Source& finder,
                       int id);
Bytes flow_payload(std::int64_t time_ns, Vec3 flow, double quality, const Source& sensor, int id);
Bytes state_payload(const TrueState& state, const v1::Origin& origin);

/// These give nothing for any other message.
std::optional<Controls> read_controls(const Message& message);
/// The interval at which HIL_STATE_QUATERNION is wanted. Negative for none.
std::optional<std::int64_t> read_state_interval_ns(const Message& message);

}  // namespace hilsense::bridges::mavlink

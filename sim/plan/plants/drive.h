// A wheeled vehicle on level ground, without forces. The middle of its driven axle moves forward at
// v and turns at w, which follow the command within their limits. With b the wheels' separation:
//
//   a wheel travels at  v -+ w b / 2
//   Ackermann steering  w = v tan(steering angle) / wheelbase
//   a wheel turns by    travel (1 + slip) / (wheel_radius (1 + radius_error))
//
// Slip is drawn anew for each centimetre that a wheel travels. Odometry integrates the wheels'
// angles with the nominal radius and separation, as the vehicle's own computer would.
// Left out: slopes and steps, sliding along a wall, and collisions with whatever moves.
#pragma once

#include "sim/plan/plants/plant.h"
#include "sim/plan/plants/walls.h"

namespace hilsense {

struct Chassis {
  bool is_ackermann = false;
  double wheel_radius = 0;
  double wheel_separation = 0;
  double wheelbase = 0;
  Vec3 axle;  // on the platform

  double max_speed = HUGE_VAL;
  double max_reverse_speed = HUGE_VAL;
  double max_turn_rate = HUGE_VAL;
  double max_acceleration = 0;
  double max_angular_acceleration = 0;
  double max_steering_angle = 0;
  double max_steering_rate = 0;
  double timeout_s = HUGE_VAL;

  std::array<double, 2> radius_errors{};
  double separation_error = 0;
  double slip_noise = 0;
  std::uint64_t noise_key = 0;

  Pose start;  // level
  Vec3 body_centre;
  std::shared_ptr<const Walls> walls;
};

/// Its inputs are the speed and the turn rate that it is told, and then perhaps their age. Its
/// outputs are the wheels' angles, the odometry, any steering angles, and its motion.
std::unique_ptr<Plant> make_drive(Chassis chassis);

}  // namespace hilsense

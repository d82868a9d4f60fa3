// A rigid body with rotors. A command u from 0 to 1 asks its motor for a speed, which the rotor
// approaches with a first-order lag. With w that speed, n the rotor's axis, and v the velocity of
// its hub through the air:
//
//   wanted speed = idle_speed + u (max_speed - idle_speed), or none for u <= 0
//   thrust       = max_thrust (w / max_speed)^2 n
//   torque       = torque_ratio x thrust, against the rotor's spin
//   rotor drag   = -rotor_drag w (v less its part along n)
//   body drag    = -density / 2 x drag_area |v| v, on each of the body's axes
//
// Left out: the change of thrust with inflow, density and the ground's nearness; the rotors' own
// inertia; the battery; and collisions with the scene.
#pragma once

#include "kernels/table_builder.h"
#include "models/earth/atmosphere.h"
#include "models/earth/wind.h"
#include "sim/formats/tables/units.h"
#include "sim/plan/plants/plant.h"
#include "sim/plan/plants/rigid_body.h"

namespace hilsense {

struct Airframe {
  struct Rotor {
    Vec3 position;
    double spin = 1;  // positive is counterclockwise about its axis
    Vec3 axis{0, 0, 1};
  };

  RigidBody::Properties body;
  Pose start;
  std::vector<Rotor> rotors;
  double max_thrust = 0;
  double max_speed = 0;
  double idle_speed = 0;
  double torque_ratio = 0;
  double spin_up_s = 0;
  double spin_down_s = 0;
  double rotor_drag = 0;
  Vec3 drag_area;

  Air sea_level;
  double altitude = 0;  // of the world's origin
  Wind wind;
  TableBuilder wind_tables;

  Conversion from_commands;
  Conversion to_speeds;
};

/// Its inputs are the rotors' commands, and its outputs their speeds and its motion.
std::unique_ptr<Plant> make_multirotor(Airframe airframe);

}  // namespace hilsense

#pragma once

#include "models/core/rotation.h"

namespace hilsense {

/// Where one frame sits in another.
struct Pose {
  Vec3 position;
  Rotation rotation;
};

HILSENSE_HD Pose operator*(const Pose& a, const Pose& b) {
  return {a.position + a.rotation * b.position, a.rotation * b.rotation};
}

HILSENSE_HD Pose inverse(const Pose& pose) {
  return {-1 * (pose.rotation.inverse() * pose.position), pose.rotation.inverse()};
}

/// A rigid body's state at one instant.
struct Motion {
  Vec3 position;  // world frame: east, north, up
  Vec3 velocity;
  Vec3 acceleration;
  Rotation world_from_body;
  Vec3 angular_velocity;  // body frame: forward, left, up
  Vec3 angular_acceleration;
};

/// The motion of a frame fixed to the body, lever-arm terms included.
HILSENSE_HD Motion at_mount(const Motion& body, const Pose& mount) {
  const Rotation& world_from_body = body.world_from_body;
  const Rotation mount_from_body = mount.rotation.inverse();
  const Vec3 swing = cross(body.angular_velocity, mount.position);
  const Vec3 tangential = cross(body.angular_acceleration, mount.position);
  const Vec3 centripetal = cross(body.angular_velocity, swing);
  return {body.position + world_from_body * mount.position,
          body.velocity + world_from_body * swing,
          body.acceleration + world_from_body * (tangential + centripetal),
          world_from_body * mount.rotation,
          mount_from_body * body.angular_velocity,
          mount_from_body * body.angular_acceleration};
}

/// The same motion, with its whole path turned and moved.
HILSENSE_HD Motion placed(const Motion& motion, const Pose& place) {
  return {place.position + place.rotation * motion.position,
          place.rotation * motion.velocity,
          place.rotation * motion.acceleration,
          place.rotation * motion.world_from_body,
          motion.angular_velocity,
          motion.angular_acceleration};
}

}  // namespace hilsense

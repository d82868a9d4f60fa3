// A rigid body under gravity, above level ground. In the air it is integrated by the classical
// Runge-Kutta method. The ground meets the corners of a box with impulses: it is rigid, does not
// bounce, and has Coulomb friction. So a body at rest stays exactly at rest.
#pragma once

#include <array>
#include <functional>

#include "models/motion/motion.h"

namespace hilsense {

class RigidBody {
 public:
  struct Properties {
    double mass = 1;
    Mat3 inertia;       // about the centre of mass, which is the body's origin
    Vec3 size;          // of the box
    double ground = 0;  // the height of the origin when the box stands on it
    double friction = 1;
  };

  struct State {
    Vec3 position;
    Rotation attitude;
    Vec3 velocity;
    Vec3 angular_velocity;  // body frame
  };

  /// In the body's frame, about its origin.
  struct Wrench {
    Vec3 force;
    Vec3 torque;
  };

  /// All but gravity and the ground, for a state and the time into the step.
  using Load = std::function<Wrench(const State&, double elapsed_s)>;

  /// It starts at rest.
  RigidBody(const Properties& properties, const Pose& pose);

  static bool is_inertia(const Mat3& matrix);

  const State& state() const { return state_; }
  void step(double step_s, const Load& load);

 private:
  static constexpr int corners = 8;

  State flown(double step_s, const Load& load) const;
  Vec3 corner(int number) const;
  /// Of that point of the body.
  double clearance(const State& state, Vec3 point) const;
  double least_clearance(const State& state) const;
  /// Changes its velocities, so that no corner goes through the ground within the step.
  void press_on_ground(double step_s);

  Properties properties_;
  Mat3 inverse_inertia_;
  State state_;
  std::array<Vec3, corners> impulses_{};  // of the last step, which are the next one's first guess
};

}  // namespace hilsense

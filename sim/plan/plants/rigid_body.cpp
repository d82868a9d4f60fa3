#include "sim/plan/plants/rigid_body.h"

#include <algorithm>

namespace hilsense {
namespace {

Mat3 inverse_of_symmetric(const Mat3& m) {
  const double scale = 1 / determinant_of(m);
  return {scale * cross(m.y, m.z), scale * cross(m.z, m.x), scale * cross(m.x, m.y)};
}

Rotation normalised(const Rotation& q) {
  const double scale = 1 / std::hypot(norm(q.xyz), q.w);
  return {scale * q.xyz, scale * q.w};
}

/// `rate` holds the derivative of each part.
RigidBody::State advanced(const RigidBody::State& from, double span_s,
                          const RigidBody::State& rate) {
  return {
      from.position + span_s * rate.position,
      {from.attitude.xyz + span_s * rate.attitude.xyz, from.attitude.w + span_s * rate.attitude.w},
      from.velocity + span_s * rate.velocity,
      from.angular_velocity + span_s * rate.angular_velocity};
}

}  // namespace

RigidBody::RigidBody(const Properties& properties, const Pose& pose)
    : properties_(properties),
      inverse_inertia_(inverse_of_symmetric(properties.inertia)),
      state_{pose.position, pose.rotation, {}, {}} {}

bool RigidBody::is_inertia(const Mat3& matrix) {
  const auto& [x, y, z] = matrix;
  return x.y == y.x && x.z == z.x && y.z == z.y && x.x > 0 && x.x * y.y > x.y * x.y &&
         determinant_of(matrix) > 0;
}

void RigidBody::step(double step_s, const Load& load) {
  const State free = flown(step_s, load);
  if (least_clearance(free) >= 0) {
    state_ = free;
    impulses_ = {};
    return;
  }
  state_.velocity = free.velocity;
  state_.angular_velocity = free.angular_velocity;
  press_on_ground(step_s);
  state_.position += step_s * state_.velocity;
  state_.attitude =
      normalised(state_.attitude * Rotation::from_vector(step_s * state_.angular_velocity));
  state_.position.z -= std::min(least_clearance(state_), 0.0);
}

RigidBody::State RigidBody::flown(double step_s, const Load& load) const {
  const auto rate_of = [&](State state, double elapsed_s) -> State {
    const Vec3 spin = state.angular_velocity;
    const Rotation turning = state.attitude * Rotation{0.5 * spin, 0};
    state.attitude = normalised(state.attitude);
    const Wrench wrench = load(state, elapsed_s);
    return {state.velocity, turning,
            1 / properties_.mass * (state.attitude * wrench.force) - Vec3{0, 0, standard_gravity},
            inverse_inertia_ * (wrench.torque - cross(spin, properties_.inertia * spin))};
  };
  State sum = state_;
  State rate;
  for (const auto& [reach, weight] :
       {std::pair(0.0, 1.0), std::pair(0.5, 2.0), std::pair(0.5, 2.0), std::pair(1.0, 1.0)}) {
    rate = rate_of(advanced(state_, reach * step_s, rate), reach * step_s);
    sum = advanced(sum, weight / 6 * step_s, rate);
  }
  sum.attitude = normalised(sum.attitude);
  return sum;
}

Vec3 RigidBody::corner(int number) const {
  const auto side = [number](int axis) { return (number >> axis & 1) - 0.5; };
  return per_axis_product(properties_.size, {side(0), side(1), side(2)});
}

double RigidBody::clearance(const State& state, Vec3 point) const {
  return state.position.z - properties_.ground +
         ((state.attitude * point).z + properties_.size.z / 2);
}

double RigidBody::least_clearance(const State& state) const {
  double least = HUGE_VAL;
  for (int i = 0; i < corners; ++i) least = std::min(least, clearance(state, corner(i)));
  return least;
}

// Projected Gauss-Seidel: each corner in turn gets the impulse that would hold it, within what the
// ground can give, until none changes.
void RigidBody::press_on_ground(double step_s) {
  constexpr int most_rounds = 100;
  const double negligible = 1e-12 * properties_.mass;
  const Rotation body_from_world = state_.attitude.inverse();
  const auto spin_from = [&](Vec3 point, Vec3 impulse) {
    return inverse_inertia_ * cross(point, body_from_world * impulse);
  };
  const auto push = [&](Vec3 point, Vec3 impulse) {
    state_.velocity += 1 / properties_.mass * impulse;
    state_.angular_velocity += spin_from(point, impulse);
  };
  const auto velocity_of = [&](Vec3 point) {
    return state_.velocity + state_.attitude * cross(state_.angular_velocity, point);
  };
  const auto mobility = [&](Vec3 point, Vec3 way) {
    return 1 / properties_.mass + dot(body_from_world * way, cross(spin_from(point, way), point));
  };

  for (int i = 0; i < corners; ++i) push(corner(i), impulses_.at(i));
  double change = HUGE_VAL;
  for (int round = 0; round < most_rounds && change > negligible; ++round) {
    change = 0;
    for (int i = 0; i < corners; ++i) {
      const Vec3 point = corner(i);
      Vec3& impulse = impulses_.at(i);
      const Vec3 velocity = velocity_of(point);
      const double excess = -velocity.z - std::max(clearance(state_, point), 0.0) / step_s;
      if (excess <= 0 && is_zero(impulse)) continue;
      const double normal = std::max(impulse.z + excess / mobility(point, {0, 0, 1}), 0.0);
      const double sliding = mobility(point, {1, 0, 0}) + mobility(point, {0, 1, 0});
      const Vec3 grip{impulse.x - velocity.x / sliding, impulse.y - velocity.y / sliding, 0};
      const double most = properties_.friction * normal;
      const Vec3 next = (norm(grip) > most ? most / norm(grip) : 1) * grip + Vec3{0, 0, normal};
      push(point, next - impulse);
      change = std::max(change, norm(next - impulse));
      impulse = next;
    }
  }
}

}  // namespace hilsense

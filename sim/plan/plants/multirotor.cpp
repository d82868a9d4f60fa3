#include "sim/plan/plants/multirotor.h"

#include <algorithm>

namespace hilsense {
namespace {

class Multirotor final : public Plant {
 public:
  explicit Multirotor(Airframe airframe)
      : airframe_(std::move(airframe)),
        body_(airframe_.body, airframe_.start),
        motors_(airframe_.rotors.size()) {}

  /// The rotors already turn as they are told, so that a flight can begin in a hover.
  void start(std::span<const double> inputs, std::span<double> outputs) override {
    command(inputs);
    for (Motor& motor : motors_) motor.speed = motor.wanted;
    report(outputs);
  }

  void step(std::int64_t time_ns, std::int64_t step_ns, std::span<const double> inputs,
            std::span<double> outputs) override {
    command(inputs);
    const std::int64_t parts = (step_ns + millisecond - 1) / millisecond;
    const double part_s = seconds(step_ns) / static_cast<double>(parts);
    for (std::int64_t part = 0; part < parts; ++part) {
      feel_air(seconds(time_ns) + (static_cast<double>(part) + 0.5) * part_s);
      body_.step(part_s, std::bind_front(&Multirotor::load, this));
      for (Motor& motor : motors_) motor.speed = speed_after(motor, part_s);
    }
    report(outputs);
  }

 private:
  struct Motor {
    double speed = 0;
    double wanted = 0;
  };

  void command(std::span<const double> inputs) {
    for (std::size_t i = 0; Motor & motor : motors_) {
      const double share = std::min(airframe_.from_commands(inputs[i++]), 1.0);
      motor.wanted = share > 0 ? std::lerp(airframe_.idle_speed, airframe_.max_speed, share) : 0;
    }
  }

  double speed_after(const Motor& motor, double elapsed_s) const {
    const double lag_s = motor.wanted > motor.speed ? airframe_.spin_up_s : airframe_.spin_down_s;
    if (lag_s == 0) return motor.wanted;
    return motor.wanted + (motor.speed - motor.wanted) * std::exp(-elapsed_s / lag_s);
  }

  void feel_air(double time_s) {
    const Vec3 position = body_.state().position;
    wind_ = airframe_.wind.at(position, time_s, airframe_.wind_tables.tables());
    if (!is_zero(airframe_.drag_area))
      density_ = air_at(airframe_.sea_level, airframe_.altitude + position.z).density();
  }

  RigidBody::Wrench load(const RigidBody::State& state, double elapsed_s) const {
    const Vec3 through_air = state.attitude.inverse() * (state.velocity - wind_);
    RigidBody::Wrench sum{
        -density_ / 2 * norm(through_air) * per_axis_product(airframe_.drag_area, through_air), {}};
    for (std::size_t i = 0; const Airframe::Rotor& rotor : airframe_.rotors) {
      const double speed = speed_after(motors_[i++], elapsed_s);
      const double share = speed / airframe_.max_speed;
      const Vec3 thrust = airframe_.max_thrust * share * share * rotor.axis;
      const Vec3 hub = through_air + cross(state.angular_velocity, rotor.position);
      const Vec3 force =
          thrust - airframe_.rotor_drag * speed * (hub - dot(hub, rotor.axis) * rotor.axis);
      sum.force += force;
      sum.torque += cross(rotor.position, force) - rotor.spin * airframe_.torque_ratio * thrust;
    }
    return sum;
  }

  void report(std::span<double> outputs) const {
    auto next = outputs.begin();
    for (const Motor& motor : motors_) *next++ = airframe_.to_speeds(motor.speed);
    const RigidBody::State& state = body_.state();
    next = std::ranges::copy(to_array(state.position), next).out;
    next = std::ranges::copy(to_array(state.attitude), next).out;
    next = std::ranges::copy(to_array(state.velocity), next).out;
    std::ranges::copy(to_array(state.angular_velocity), next);
  }

  Airframe airframe_;
  RigidBody body_;
  std::vector<Motor> motors_;
  Vec3 wind_;
  double density_ = 0;
};

}  // namespace

std::unique_ptr<Plant> make_multirotor(Airframe airframe) {
  return std::make_unique<Multirotor>(std::move(airframe));
}

}  // namespace hilsense

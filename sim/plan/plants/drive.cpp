#include "sim/plan/plants/drive.h"

#include <algorithm>
#include <bit>

#include "sim/plan/plants/wheel_odometry.h"

namespace hilsense {
namespace {

double toward(double value, double target, double most_change) {
  return value + std::clamp(target - value, -most_change, most_change);
}

class Drive final : public Plant {
 public:
  explicit Drive(Chassis chassis)
      : chassis_(std::move(chassis)),
        axle_{(chassis_.start * Pose{chassis_.axle, {}}).position,
              to_roll_pitch_yaw(chassis_.start.rotation).z},
        is_clear_(!touches(axle_)) {}

  void start(std::span<const double> /*inputs*/, std::span<double> outputs) override {
    report(outputs);
  }

  void step(std::int64_t /*time_ns*/, std::int64_t step_ns, std::span<const double> inputs,
            std::span<double> outputs) override {
    const bool is_fresh = inputs.size() < 3 || inputs[2] < chassis_.timeout_s;
    const bool obeys = is_fresh && std::isfinite(inputs[0] + inputs[1]);
    const std::int64_t parts = (step_ns + millisecond - 1) / millisecond;
    for (std::int64_t part = 0; part < parts; ++part)
      move(obeys ? Twist{inputs[0], inputs[1]} : Twist{},
           seconds(step_ns) / static_cast<double>(parts));
    report(outputs);
  }

 private:
  struct Twist {
    double speed = 0;
    double turn_rate = 0;
  };

  bool touches(const Planar& axle) const {
    return chassis_.walls->touch(axle.at(chassis_.body_centre - chassis_.axle), axle.yaw);
  }

  void follow(Twist told, double span_s) {
    const Chassis& c = chassis_;
    const double most_turn = c.max_turn_rate;
    twist_.speed = toward(twist_.speed, std::clamp(told.speed, -c.max_reverse_speed, c.max_speed),
                          c.max_acceleration * span_s);
    if (!c.is_ackermann) {
      twist_.turn_rate = toward(twist_.turn_rate, std::clamp(told.turn_rate, -most_turn, most_turn),
                                c.max_angular_acceleration * span_s);
      return;
    }
    const double wanted =
        told.speed == 0 ? steering_ : std::atan(c.wheelbase * told.turn_rate / told.speed);
    const double most =
        std::min(c.max_steering_angle, std::atan2(c.wheelbase * most_turn, std::abs(twist_.speed)));
    steering_ = toward(steering_, std::clamp(wanted, -most, most), c.max_steering_rate * span_s);
    twist_.turn_rate = twist_.speed * std::tan(steering_) / c.wheelbase;
  }

  /// One that starts inside something may leave it.
  void move(Twist told, double span_s) {
    const Twist before = twist_;
    follow(told, span_s);
    const double length = (before.speed + twist_.speed) / 2 * span_s;
    const double turn = (before.turn_rate + twist_.turn_rate) / 2 * span_s;
    if (length == 0 && turn == 0) return;
    const Planar next = axle_.after(length, turn);
    const bool is_clear = !touches(next);
    if (is_clear_ && !is_clear) {
      twist_ = {};
      return;
    }
    is_clear_ = is_clear;
    axle_ = next;
    odometry_.roll(length, turn);
  }

  /// Both front wheels point round the centre of the turn.
  std::array<double, 2> steering_angles() const {
    const double slope = std::tan(steering_);
    const double shift = slope * chassis_.wheel_separation / 2 / chassis_.wheelbase;
    return {std::atan2(slope, 1 - shift), std::atan2(slope, 1 + shift)};
  }

  void report(std::span<double> outputs) const {
    using OdometryValues = std::array<double, drive::Odometry::names.size()>;
    auto next = outputs.begin();
    const auto put = [&](const auto& values) { next = std::ranges::copy(values, next).out; };
    put(odometry_.angles());
    put(std::bit_cast<OdometryValues>(odometry_.reading(twist_.speed, twist_.turn_rate)));
    if (chassis_.is_ackermann) put(steering_angles());
    const Rotation heading = Rotation::about_up(axle_.yaw);
    const Vec3 spin{0, 0, twist_.turn_rate};
    put(to_array(axle_.at(-1 * chassis_.axle)));
    put(to_array(heading));
    put(to_array(heading * (Vec3{twist_.speed, 0, 0} - cross(spin, chassis_.axle))));
    put(to_array(spin));
  }

  Chassis chassis_;
  Planar axle_;
  bool is_clear_;
  Twist twist_;
  double steering_ = 0;
  WheelOdometry odometry_{chassis_};
};

}  // namespace

std::unique_ptr<Plant> make_drive(Chassis chassis) {
  return std::make_unique<Drive>(std::move(chassis));
}

}  // namespace hilsense

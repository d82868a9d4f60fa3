#pragma once

#include "sim/plan/plants/drive.h"
#include "sim/plan/plants/planar.h"
#include "sim/wire/drive.h"

namespace hilsense {

/// A drive's two wheels, and the pose that its computer reckons from them.
class WheelOdometry {
 public:
  /// The chassis must outlive it.
  explicit WheelOdometry(const Chassis& chassis) : chassis_(chassis), axle_{chassis.axle} {}

  /// The middle of the axle has truly followed this arc.
  void roll(double length, double turn);

  std::array<double, 2> angles() const { return {wheels_[0].angle, wheels_[1].angle}; }
  /// At this true speed and turn rate.
  drive::Odometry reading(double speed, double turn_rate) const;

 private:
  struct Wheel {
    double angle = 0;
    double mileage = 0;
  };

  /// Each wheel's share of a motion of the axle.
  std::array<double, 2> travels(double length, double turn) const;
  /// What the computer takes a metre of the wheel's travel for, on that patch of ground.
  double scale(std::size_t side, double patch) const;
  void widen_covariance(Vec3 step, const std::array<double, 2>& travelled);

  const Chassis& chassis_;
  std::array<Wheel, 2> wheels_{};
  Planar axle_;
  Mat3 covariance_;  // of x, y and yaw
};

}  // namespace hilsense

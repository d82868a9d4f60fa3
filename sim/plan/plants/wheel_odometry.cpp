#include "sim/plan/plants/wheel_odometry.h"

#include "models/core/noise.h"

namespace hilsense {
namespace {

constexpr double slip_patch_m = 0.01;

/// F P F', where F turns an error of yaw into one of position at the end of `arm`.
Mat3 carried_along(Mat3 covariance, Vec3 arm) {
  const auto shear = [&](const Mat3& m) { return Mat3{m.x - arm.y * m.z, m.y + arm.x * m.z, m.z}; };
  return shear(shear(covariance).transposed());
}

}  // namespace

std::array<double, 2> WheelOdometry::travels(double length, double turn) const {
  const double swing = turn * chassis_.wheel_separation * (1 + chassis_.separation_error) / 2;
  return {length - swing, length + swing};
}

double WheelOdometry::scale(std::size_t side, double patch) const {
  const Noise noise(chassis_.noise_key, static_cast<std::uint32_t>(side));
  const double slip = chassis_.slip_noise / std::sqrt(slip_patch_m) *
                      noise.normal(Channel::named("slip"), static_cast<std::int64_t>(patch));
  return (1 + slip) / (1 + chassis_.radius_errors[side]);
}

void WheelOdometry::roll(double length, double turn) {
  const std::array<double, 2> travelled = travels(length, turn);
  std::array<double, 2> rolled{};
  for (std::size_t side = 0; side < 2; ++side) {
    Wheel& wheel = wheels_[side];
    const double end = wheel.mileage + std::abs(travelled[side]) / slip_patch_m;
    while (wheel.mileage < end) {
      const double next = std::min(std::floor(wheel.mileage) + 1, end);
      rolled[side] += std::copysign(slip_patch_m, travelled[side]) * (next - wheel.mileage) *
                      scale(side, wheel.mileage);
      wheel.mileage = next;
    }
    wheel.angle += rolled[side] / chassis_.wheel_radius;
  }
  const Vec3 before = axle_.position;
  axle_ =
      axle_.after((rolled[0] + rolled[1]) / 2, (rolled[1] - rolled[0]) / chassis_.wheel_separation);
  widen_covariance(axle_.position - before, travelled);
}

void WheelOdometry::widen_covariance(Vec3 step, const std::array<double, 2>& travelled) {
  covariance_ = carried_along(covariance_, step);
  for (std::size_t side = 0; side < 2; ++side) {
    const Vec3 effect{std::cos(axle_.yaw) / 2, std::sin(axle_.yaw) / 2,
                      (side == 0 ? -1 : 1) / chassis_.wheel_separation};
    const Vec3 weighted =
        chassis_.slip_noise * chassis_.slip_noise * std::abs(travelled[side]) * effect;
    covariance_.x += effect.x * weighted;
    covariance_.y += effect.y * weighted;
    covariance_.z += effect.z * weighted;
  }
}

drive::Odometry WheelOdometry::reading(double speed, double turn_rate) const {
  const auto [true_left, true_right] = travels(speed, turn_rate);
  const double left = true_left * scale(0, wheels_[0].mileage);
  const double right = true_right * scale(1, wheels_[1].mileage);
  const double separation = chassis_.wheel_separation;
  const double angular = (right - left) / separation;
  const double spread =
      chassis_.slip_noise * chassis_.slip_noise / slip_patch_m * (left * left + right * right);
  const Vec3 origin = axle_.at(-1 * chassis_.axle);
  const Mat3 covariance = carried_along(covariance_, origin - axle_.position);
  return {origin.x,
          origin.y,
          axle_.yaw,
          (left + right) / 2 + angular * chassis_.axle.y,
          -angular * chassis_.axle.x,
          angular,
          covariance.x.x,
          covariance.y.y,
          covariance.z.z,
          spread / 4,
          spread / (separation * separation)};
}

}  // namespace hilsense

// Lenses as Kalibr and OpenCV define them. A pixel's centre has whole coordinates.
#pragma once

#include <algorithm>

#include "models/core/constants.h"
#include "models/core/vector.h"

namespace hilsense {

struct Lens {
  enum class Kind { pinhole, radial_tangential, equidistant, double_sphere };

  Kind kind = Kind::pinhole;
  double fx = 1;
  double fy = 1;
  double cx = 0;
  double cy = 0;
  std::array<double, 5> distortion{};  // k1 k2 p1 p2 k3, k1 k2 k3 k4, or xi alpha

  HILSENSE_HD bool is_fisheye() const {
    return kind == Kind::equidistant || kind == Kind::double_sphere;
  }

  /// Directions are forward, left, up.
  HILSENSE_HD Float3 pinhole_direction(std::uint32_t column, std::uint32_t row, float right = 0,
                                       float down = 0) const {
    return unit(Float3{1, (static_cast<float>(cx - column) - right) / static_cast<float>(fx),
                       (static_cast<float>(cy - row) - down) / static_cast<float>(fy)});
  }

  /// How far from the principal point a ray at that angle lands, in focal lengths, leaving out any
  /// polynomial distortion.
  double radius_at(double angle) const {
    if (kind != Kind::double_sphere) return kind == Kind::equidistant ? angle : std::tan(angle);
    const double shifted = distortion[0] + std::cos(angle);
    const double alpha = distortion[1];
    return std::sin(angle) / (alpha * std::hypot(std::sin(angle), shifted) + (1 - alpha) * shifted);
  }

  /// Zero for a pixel that no ray reaches.
  Vec3 direction(double column, double row) const {
    const double x = (column - cx) / fx;
    const double y = (row - cy) / fy;
    if (kind == Kind::double_sphere) return through_double_sphere(x, y);
    return kind == Kind::equidistant ? through_fisheye(x, y) : through_radial_tangential(x, y);
  }

 private:
  static constexpr int most_steps = 50;
  static constexpr double tolerance = 1e-10;

  /// Usenko, Demmel and Cremers (2018).
  Vec3 through_double_sphere(double x, double y) const {
    const double xi = distortion[0];
    const double alpha = distortion[1];
    const double s = x * x + y * y;
    const double z =
        (1 - alpha * alpha * s) / (alpha * std::sqrt(1 - (2 * alpha - 1) * s) + 1 - alpha);
    const double scale = (z * xi + std::sqrt(z * z + (1 - xi * xi) * s)) / (z * z + s);
    return std::isfinite(scale) ? Vec3{scale * z - xi, -scale * x, -scale * y} : Vec3{};
  }

  // These two invert their distortion by Newton's method, and give up where it folds back on
  // itself.
  Vec3 through_fisheye(double x, double y) const {
    const double radius = std::hypot(x, y);
    if (radius == 0) return {1, 0, 0};
    const auto& k = distortion;
    double angle = radius;
    for (int step = 0; step < most_steps; ++step) {
      const double s = angle * angle;
      const double miss = angle * (1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3])))) - radius;
      const double slope = 1 + s * (3 * k[0] + s * (5 * k[1] + s * (7 * k[2] + s * 9 * k[3])));
      if (slope <= 0 || angle < 0 || angle > pi) break;
      if (std::abs(miss) < tolerance)
        return {std::cos(angle), -std::sin(angle) * x / radius, -std::sin(angle) * y / radius};
      angle -= miss / slope;
    }
    return {};
  }

  Vec3 through_radial_tangential(double seen_x, double seen_y) const {
    const auto [k1, k2, p1, p2, k3] = distortion;
    double x = seen_x;
    double y = seen_y;
    for (int step = 0; step < most_steps; ++step) {
      const double s = x * x + y * y;
      const double gain = 1 + s * (k1 + s * (k2 + s * k3));
      const double growth = 2 * (k1 + s * (2 * k2 + s * 3 * k3));
      const double miss_x = x * gain + 2 * p1 * x * y + p2 * (s + 2 * x * x) - seen_x;
      const double miss_y = y * gain + 2 * p2 * x * y + p1 * (s + 2 * y * y) - seen_y;
      const double xx = gain + growth * x * x + 2 * p1 * y + 6 * p2 * x;
      const double yy = gain + growth * y * y + 2 * p2 * x + 6 * p1 * y;
      const double xy = growth * x * y + 2 * p1 * x + 2 * p2 * y;
      const double determinant = xx * yy - xy * xy;
      if (determinant <= 0 || gain <= 0) break;
      if (std::abs(miss_x) + std::abs(miss_y) < tolerance) return unit(Vec3{1, -x, -y});
      x -= (yy * miss_x - xy * miss_y) / determinant;
      y -= (xx * miss_y - xy * miss_x) / determinant;
    }
    return {};
  }
};

}  // namespace hilsense

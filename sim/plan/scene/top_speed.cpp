#include "sim/plan/scene/top_speed.h"

#include <algorithm>

namespace hilsense {
namespace {

/// Between two knots the velocity is a Bezier curve, which lies within its control points.
double top_speed_along(Rows<Knot<3>> knots) {
  double top = 0;
  for (std::int64_t i = 1; i < knots.size; ++i) {
    const Knot<3>& from = knots[i - 1];
    const Knot<3>& to = knots[i];
    const double span_s = to.time_s - from.time_s;
    const Vec3 first = to_vector(from.slope);
    const Vec3 last = to_vector(to.slope);
    const Vec3 after_first = first + span_s / 4 * to_vector(from.curvature);
    const Vec3 before_last = last - span_s / 4 * to_vector(to.curvature);
    const Vec3 middle = 5 / span_s * (to_vector(to.value) - to_vector(from.value)) -
                        (first + after_first + before_last + last);
    for (const Vec3& point : {first, after_first, middle, before_last, last})
      top = std::max(top, norm(point));
  }
  return top;
}

}  // namespace

double top_speed(const Trajectory& trajectory, Tables tables) {
  using Shape = Trajectory::Shape;
  const double on_circle = std::abs(trajectory.radius * trajectory.angular_rate);
  switch (trajectory.shape) {
    case Shape::still:
      return 0;
    case Shape::line:
      return norm(trajectory.velocity);
    case Shape::circle:
      return on_circle;
    case Shape::figure_eight:
      return std::numbers::sqrt2 * on_circle;
    case Shape::spline:
      return top_speed_along(tables[trajectory.spline.positions]);
    case Shape::live:
      break;
  }
  return HUGE_VAL;
}

}  // namespace hilsense

// A quintic Hermite spline: each knot holds a value and its first two derivatives, so acceleration
// is continuous and every derivative is analytic.
#pragma once

#include <array>

#include "models/core/tables.h"
#include "models/motion/motion.h"

namespace hilsense {

template <int Size>
struct Knot {
  using Values = std::array<double, Size>;

  double time_s = 0;
  Values value{};
  Values slope{};
  Values curvature{};
};

/// The polynomial in u from 0 to 1 with these values and derivatives at its ends.
HILSENSE_HD std::array<double, 6> quintic_through(double value0, double slope0, double curvature0,
                                                  double value1, double slope1, double curvature1) {
  const double value = value1 - value0 - slope0 - curvature0 / 2;
  const double slope = slope1 - slope0 - curvature0;
  const double curvature = curvature1 - curvature0;
  return {value0,
          slope0,
          curvature0 / 2,
          10 * value - 4 * slope + curvature / 2,
          -15 * value + 7 * slope - curvature,
          6 * value - 3 * slope + curvature / 2};
}

template <int Size>
HILSENSE_HD Knot<Size> between(const Knot<Size>& from, const Knot<Size>& to, double time_s) {
  const double h = to.time_s - from.time_s;
  const double per_h = 1 / h;
  const double u = (time_s - from.time_s) * per_h;
  Knot<Size> at{time_s};
  HILSENSE_UNROLL
  for (int i = 0; i < Size; ++i) {
    const auto c = quintic_through(from.value[i], h * from.slope[i], h * h * from.curvature[i],
                                   to.value[i], h * to.slope[i], h * h * to.curvature[i]);
    at.value[i] = c[0] + u * (c[1] + u * (c[2] + u * (c[3] + u * (c[4] + u * c[5]))));
    at.slope[i] = per_h * (c[1] + u * (2 * c[2] + u * (3 * c[3] + u * (4 * c[4] + u * 5 * c[5]))));
    at.curvature[i] = per_h * per_h * (2 * c[2] + u * (6 * c[3] + u * (12 * c[4] + u * 20 * c[5])));
  }
  return at;
}

/// Beyond either end it gives that end's knot.
template <int Size>
HILSENSE_HD Knot<Size> spline_at(Rows<Knot<Size>> knots, double time_s) {
  std::int64_t low = 0;
  std::int64_t high = knots.size - 1;
  if (time_s <= knots[low].time_s) return knots[low];
  if (time_s >= knots[high].time_s) return knots[high];
  while (high - low > 1) {
    const std::int64_t middle = (low + high) / 2;
    (knots[middle].time_s <= time_s ? low : high) = middle;
  }
  return between(knots[low], knots[high], time_s);
}

/// The attitude is a spline of a quaternion q that is not quite of unit length. For q / |q|,
/// w = 2 Im(q* q') / |q|^2 and w' = (2 Im(q* q'') - 2 (q . q') w) / |q|^2.
HILSENSE_HD Motion motion_of(const Knot<3>& position, const Knot<4>& attitude) {
  const Rotation q = to_rotation(attitude.value);
  const double per_square = 1 / (dot(q.xyz, q.xyz) + q.w * q.w);
  const Rotation first = q.inverse() * to_rotation(attitude.slope);
  const Rotation second_order = q.inverse() * to_rotation(attitude.curvature);
  const Vec3 angular_velocity = 2 * per_square * first.xyz;
  const double per_length = std::sqrt(per_square);
  return {to_vector(position.value),
          to_vector(position.slope),
          to_vector(position.curvature),
          {per_length * q.xyz, per_length * q.w},
          angular_velocity,
          2 * per_square * (second_order.xyz - first.w * angular_velocity)};
}

/// A recorded or drawn path.
struct SplinePath {
  Table<Knot<3>> positions;
  Table<Knot<4>> attitudes;
  double period_s = 0;  // of a loop

  HILSENSE_HD Motion at(double time_s, Tables tables) const {
    if (period_s > 0) time_s = period_s * part_turn(time_s / period_s);
    return motion_of(spline_at(tables[positions], time_s), spline_at(tables[attitudes], time_s));
  }
};

}  // namespace hilsense

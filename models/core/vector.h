#pragma once

#include <array>
#include <cmath>

#include "models/core/portable.h"

namespace hilsense {

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  HILSENSE_HD double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

HILSENSE_HD Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HILSENSE_HD Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HILSENSE_HD Vec3 operator*(double s, Vec3 v) { return {s * v.x, s * v.y, s * v.z}; }
HILSENSE_HD Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
HILSENSE_HD Vec3 per_axis_product(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
HILSENSE_HD double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HILSENSE_HD double norm(Vec3 v) { return std::sqrt(dot(v, v)); }
HILSENSE_HD Vec3 unit(Vec3 v) { return 1 / norm(v) * v; }
HILSENSE_HD bool is_zero(Vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }

HILSENSE_HD Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HILSENSE_HD std::array<double, 3> to_array(Vec3 v) { return {v.x, v.y, v.z}; }

template <class Number>
HILSENSE_HD Vec3 to_vector(const std::array<Number, 3>& values) {
  return {values[0], values[1], values[2]};
}

template <std::size_t Size>
HILSENSE_HD std::array<float, Size> to_floats(const std::array<double, Size>& values) {
  std::array<float, Size> floats{};
  HILSENSE_UNROLL
  for (std::size_t i = 0; i < Size; ++i) floats[i] = static_cast<float>(values[i]);
  return floats;
}

/// A 3 x 3 matrix, by rows.
struct Mat3 {
  Vec3 x;
  Vec3 y;
  Vec3 z;

  HILSENSE_HD static Mat3 diagonal(Vec3 d) { return {{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }
  HILSENSE_HD Mat3 transposed() const {
    return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}};
  }
};

HILSENSE_HD Vec3 operator*(const Mat3& m, Vec3 v) {
  return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}

}  // namespace hilsense

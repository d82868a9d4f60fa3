#pragma once

#include <array>
#include <cmath>

#include "models/core/portable.h"

namespace hilsense {

template <class Number>
struct Vector3 {
  Number x = 0;
  Number y = 0;
  Number z = 0;

  HILSENSE_HD Number operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  friend HILSENSE_HD Vector3 operator+(Vector3 a, Vector3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend HILSENSE_HD Vector3 operator-(Vector3 a, Vector3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend HILSENSE_HD Vector3 operator*(Number s, Vector3 v) { return {s * v.x, s * v.y, s * v.z}; }
  friend HILSENSE_HD Vector3& operator+=(Vector3& a, Vector3 b) { return a = a + b; }
  friend HILSENSE_HD Vector3 per_axis_product(Vector3 a, Vector3 b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }
  friend HILSENSE_HD Number dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend HILSENSE_HD Number norm(Vector3 v) { return std::sqrt(dot(v, v)); }
  friend HILSENSE_HD Vector3 unit(Vector3 v) { return 1 / norm(v) * v; }
  friend HILSENSE_HD Vector3 cross(Vector3 a, Vector3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

using Vec3 = Vector3<double>;
/// For rays, relative to a point nearby. World positions stay in double.
using Float3 = Vector3<float>;

HILSENSE_HD bool is_zero(Vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }
HILSENSE_HD Vec3 widened(Float3 v) { return {v.x, v.y, v.z}; }
HILSENSE_HD Float3 narrowed(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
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

HILSENSE_HD double determinant_of(const Mat3& m) { return dot(m.x, cross(m.y, m.z)); }

}  // namespace hilsense

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "models/motion/spline.h"
#include "sim/base/quantile.h"

namespace hilsense {

/// A position or a quaternion at one instant.
template <int Size>
struct Sample {
  double time_s = 0;
  std::array<double, Size> value{};
};

/// At least two, in order of time.
template <int Size>
using Samples = std::vector<Sample<Size>>;

template <int Size>
using Knots = std::vector<Knot<Size>>;

template <int Size>
double median_step_s(const Samples<Size>& samples) {
  std::vector<double> steps(samples.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i)
    steps[i] = samples[i + 1].time_s - samples[i].time_s;
  return median_of(std::move(steps));
}

template <int Size>
Knot<Size> value_at(const Knots<Size>& knots, double time_s) {
  return spline_at(Rows<Knot<Size>>{knots.data(), std::ssize(knots)}, time_s);
}

template <std::size_t Size>
double inner(const std::array<double, Size>& a, const std::array<double, Size>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <std::size_t Size>
double length_of(const std::array<double, Size>& values) {
  return std::sqrt(inner(values, values));
}

template <std::size_t Size>
void negate(std::array<double, Size>& values) {
  for (double& value : values) value = -value;
}

}  // namespace hilsense

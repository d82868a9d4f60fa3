#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>
#include <span>
#include <vector>

#include "models/core/constants.h"
#include "models/core/vector.h"

namespace hilsense::test {

using Numbers = std::span<const double>;

inline double mean(Numbers values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

inline double covariance(Numbers a, Numbers b) {
  const double mean_a = mean(a);
  const double mean_b = mean(b);
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  return sum / static_cast<double>(a.size() - 1);
}

inline double deviation(Numbers values) { return std::sqrt(covariance(values, values)); }
inline double correlation(Numbers a, Numbers b) {
  return covariance(a, b) / deviation(a) / deviation(b);
}
inline double distance(Vec3 a, Vec3 b) { return norm(a - b); }

/// By its definition, over clusters that do not overlap.
inline double allan_deviation(Numbers values, std::size_t cluster) {
  double sum = 0;
  const std::size_t pairs = values.size() / cluster - 1;
  for (std::size_t i = 0; i < pairs; ++i) {
    sum += std::pow(mean(values.subspan((i + 1) * cluster, cluster)) -
                        mean(values.subspan(i * cluster, cluster)),
                    2);
  }
  return std::sqrt(sum / 2 / static_cast<double>(pairs));
}

/// The complex amplitude of the cosine that makes `cycles` turns over the values.
inline std::complex<double> fourier_amplitude(Numbers values, double cycles) {
  const auto size = static_cast<double>(values.size());
  std::complex<double> sum;
  for (std::size_t i = 0; i < values.size(); ++i)
    sum += values[i] * std::polar(1.0, -two_pi * cycles * static_cast<double>(i) / size);
  return 2.0 * sum / size;
}

}  // namespace hilsense::test

#include "sim/formats/paths/position_noise.h"

#include "sim/base/quantile.h"
#include "sim/formats/paths/spline_fit.h"

namespace hilsense {
namespace {

/// The variance of white noise, summed over the axes. Divided differences of a high order cancel
/// smooth motion, and a quantile passes over corners and outliers.
double noise_variance(const Samples<3>& samples, std::size_t order) {
  constexpr std::size_t most_windows = 20'000;
  constexpr double upper_quartile_of_squares = 1.37;  // of a normal error, in variances
  std::vector<double> squares;
  const std::size_t stride = 1 + samples.size() / most_windows;
  for (std::size_t first = 0; first + order < samples.size(); first += stride) {
    const double span_s = samples[first + order].time_s - samples[first].time_s;
    Vec3 sum;
    double weights = 0;
    for (std::size_t i = first; i <= first + order; ++i) {
      double weight = 1;
      for (std::size_t j = first; j <= first + order; ++j) {
        if (j != i) weight *= span_s / (samples[i].time_s - samples[j].time_s);
      }
      sum += weight * (to_vector(samples[i].value) - to_vector(samples[first].value));
      weights += weight * weight;
    }
    const double square = dot(sum, sum) / weights;
    squares.push_back(std::isfinite(square) ? square : 0);
  }
  return quantile_of(std::move(squares), 0.75) / upper_quartile_of_squares;
}

double usual_miss_squared(const Samples<3>& samples, const Knots<3>& knots) {
  std::vector<double> squares;
  squares.reserve(samples.size());
  for (const Sample<3>& sample : samples) {
    const Vec3 miss = to_vector(value_at(knots, sample.time_s).value) - to_vector(sample.value);
    squares.push_back(dot(miss, miss));
  }
  return quantile_of(std::move(squares), 0.9);
}

}  // namespace

double bandwidth_for_noise(const Samples<3>& positions, const Samples<3>& bridged,
                           double widest_hz) {
  constexpr std::size_t fewest_samples = 20;
  constexpr double narrowest_hz = 0.4;
  constexpr double tolerated_shake = 0.3;  // m/s^2 RMS
  constexpr double wanted_shake = 0.1;
  if (positions.size() < fewest_samples || widest_hz < 1.1 * narrowest_hz) return widest_hz;
  const double step_s = median_step_s(positions);
  const double variance = noise_variance(positions, 6);
  // White noise is the same at every order, and sparse points of a smooth path are not.
  const bool is_noise = 4 * variance > noise_variance(positions, 4);
  const bool is_motion_capture = step_s < 0.0125 && variance < 2e-3 * 2e-3;
  // White noise through the filter, differentiated twice, has this variance for each Hz^5.
  const double shake_squared = variance * 2 * step_s * std::pow(two_pi, 4) * pi / 18;
  const double highest_hz = std::min(widest_hz, 0.5 / step_s);
  if (!is_noise || is_motion_capture || highest_hz < narrowest_hz ||
      shake_squared * std::pow(highest_hz, 5) < tolerated_shake * tolerated_shake)
    return widest_hz;
  const double limit_hz = std::max(narrowest_hz, std::min(widest_hz, 0.4 / step_s));
  double hz = std::max(narrowest_hz, std::pow(wanted_shake * wanted_shake / shake_squared, 0.2));
  // Misses well above the noise are motion that the filter takes away.
  while (hz < limit_hz && usual_miss_squared(positions, smooth(bridged, hz)) > 6 * variance)
    hz *= 1.4;
  return std::min(hz, limit_hz);
}

}  // namespace hilsense

#include "kernels/clock_fit.h"

#include <cmath>

#include "models/core/constants.h"

namespace hilsense {
namespace {

constexpr std::size_t remembered_readings = 128;
constexpr double least_uncertainty_ns = 1 * microsecond;  // the way across the bus
constexpr double stepped_clock_ns = 500 * microsecond;
constexpr double usual_drift = 100e-6;  // a prior: it steadies a fit over a very short time

}  // namespace

void ClockFit::add(const ClockReading& reading) {
  const std::int64_t half_span = (reading.host_after_ns - reading.host_before_ns) / 2;
  const std::int64_t host_ns = reading.host_before_ns + half_span;
  const double uncertainty_ns = least_uncertainty_ns + static_cast<double>(half_span);
  if (!points_.empty()) {
    const auto surprise_ns = static_cast<double>(reading.device_ns - device_time_ns(host_ns));
    if (std::abs(surprise_ns) > uncertainty_ns + stepped_clock_ns) points_.clear();
  }
  points_.push_back({host_ns, reading.device_ns - host_ns, uncertainty_ns});
  if (points_.size() > remembered_readings) points_.pop_front();
  refit();
}

std::int64_t ClockFit::device_time_ns(std::int64_t host_ns) const {
  const Point& newest = points_.back();
  const auto elapsed_ns = static_cast<double>(host_ns - newest.host_ns);
  return host_ns + newest.offset_ns + std::llround(correction_ns_ + drift_ * elapsed_ns);
}

// Weighted least squares, relative to the newest point: a GPU's clock counts from 1970, where a
// double steps by 256 ns.
void ClockFit::refit() {
  const Point& newest = points_.back();
  double weights = 0;
  double sum_x = 0;
  double sum_y = 0;
  double sum_xx = 0;
  double sum_xy = 0;
  for (const Point& point : points_) {
    const double weight = 1 / (point.uncertainty_ns * point.uncertainty_ns);
    const auto x = static_cast<double>(point.host_ns - newest.host_ns);
    const auto y = static_cast<double>(point.offset_ns - newest.offset_ns);
    weights += weight;
    sum_x += weight * x;
    sum_y += weight * y;
    sum_xx += weight * x * x;
    sum_xy += weight * x * y;
  }
  drift_ = (sum_xy - sum_x * sum_y / weights) /
           (sum_xx - sum_x * sum_x / weights + 1 / (usual_drift * usual_drift));
  correction_ns_ = (sum_y - drift_ * sum_x) / weights;
}

}  // namespace hilsense

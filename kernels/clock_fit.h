#pragma once

#include <cstdint>
#include <deque>

namespace hilsense {

/// One reading of a device's clock, taken between two readings of the host's.
struct ClockReading {
  std::int64_t host_before_ns = 0;
  std::int64_t device_ns = 0;
  std::int64_t host_after_ns = 0;
};

/// Fits a device clock's offset and drift to recent readings, trusting the tight ones most.
class ClockFit {
 public:
  void add(const ClockReading& reading);

  /// What the device's clock shows at `host_ns`. Needs at least one reading.
  std::int64_t device_time_ns(std::int64_t host_ns) const;
  double drift_ppm() const { return drift_ * 1e6; }

 private:
  struct Point {
    std::int64_t host_ns;
    std::int64_t offset_ns;
    double uncertainty_ns;
  };

  void refit();

  std::deque<Point> points_;
  double correction_ns_ = 0;  // to the newest point's offset
  double drift_ = 0;
};

}  // namespace hilsense

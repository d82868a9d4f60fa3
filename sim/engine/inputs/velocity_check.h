#pragma once

#include <string>

#include "models/core/constants.h"
#include "models/core/vector.h"

namespace hilsense {

/// Notices states whose velocities do not account for their change of position, as when they are in
/// the wrong axes or unit. A GNSS receiver and an IMU would then tell different stories.
class VelocityCheck {
 public:
  VelocityCheck(std::string platform, std::int64_t max_age_ns)
      : platform_(std::move(platform)), max_age_ns_(max_age_ns) {}

  /// Raises a warning, once.
  void add(std::int64_t time_ns, Vec3 position, Vec3 velocity);

 private:
  struct Window {
    std::int64_t span_ns = 0;
    Vec3 moved;
    Vec3 integral;  // of the velocity
    double length = 0;
  };

  std::string platform_;
  std::int64_t max_age_ns_;
  std::int64_t time_ns_ = -1;
  Vec3 position_;
  Vec3 velocity_;
  Window window_;
  int bad_windows_ = 0;  // in a row
};

}  // namespace hilsense

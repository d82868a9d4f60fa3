#pragma once

#include <cstdint>
#include <optional>

#include "sim/config/section.h"

namespace hilsense {

/// Where the world frame's origin lies on the WGS84 ellipsoid.
struct Origin {
  double latitude_deg = 0;
  double longitude_deg = 0;
  double altitude = 0;          // above sea level
  double geoid_separation = 0;  // sea level above the ellipsoid
};

/// The rate file's `world`. It remembers which entries the sensors asked for.
class World {
 public:
  explicit World(Section section);

  const Origin& origin();
  /// UTC of time zero in nanoseconds since 1970; nothing if it follows the wall clock.
  std::optional<std::int64_t> start_time_unix_ns() const { return start_time_unix_ns_; }

  void warn_of_unused_entries();

 private:
  Section section_;
  Origin origin_;
  std::optional<std::int64_t> start_time_unix_ns_;
  bool origin_used_ = false;
};

}  // namespace hilsense

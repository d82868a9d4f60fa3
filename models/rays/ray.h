#pragma once

#include <cstdint>
#include <limits>

#include "models/core/vector.h"

namespace hilsense {

inline constexpr float no_return = std::numeric_limits<float>::infinity();
/// The reading of a surface within the minimum range, as in ROS's REP 117.
inline constexpr float too_close = -no_return;

/// It meets only what lies from `near` to `far`, so a default ray meets nothing.
struct Ray {
  Float3 origin;
  Float3 direction{1, 0, 0};  // of length 1
  float near = 0;
  float far = -1;

  HILSENSE_HD bool is_live() const { return far >= near; }
};

/// Where a ray meets a mesh: at (1 - u - v) a + u b + v c of one of its triangles.
struct Hit {
  float distance = no_return;
  std::uint32_t triangle = 0;
  float u = 0;
  float v = 0;

  HILSENSE_HD bool exists() const { return distance < no_return; }
};

/// Which hit is wanted. Of `any`, only whether it exists has a meaning.
enum class Search { nearest, any };

/// What the rays of a warp are: neighbouring cells, or the samples of a few, which lie closer.
enum class Spacing { cells, samples };

HILSENSE_HD float reciprocal(float value) { return 1 / (fabsf(value) > 1e-15F ? value : 1e-15F); }

/// Azimuth turns left from forward, and elevation rises from level.
HILSENSE_HD Float3 direction_toward(float azimuth, float elevation) {
  const float level = cosf(elevation);
  return {level * cosf(azimuth), level * sinf(azimuth), sinf(elevation)};
}

}  // namespace hilsense

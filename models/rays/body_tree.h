// The top level of the scene's bounding volume hierarchy: spheres around bodies, 32 to a node.
#pragma once

#include <cstdint>

#include "models/rays/ray.h"

namespace hilsense {

struct alignas(16) Sphere {
  Float3 centre;
  float radius = 0;
};

/// Bounds rays that leave nearly one point.
struct Cone {
  Float3 tip;
  Float3 axis;
  float spread = 0;  // of their origins
  float sine = 0;    // of the widest angle from the axis; above 1 if that is over a right angle
  float reach = 0;

  HILSENSE_HD static float sine_between(Float3 axis, Float3 direction) {
    return dot(axis, direction) > 0.1F ? norm(cross(axis, direction)) : 2;
  }

  /// The least distance at which any of the rays could enter it, or else `no_return`.
  HILSENSE_HD float entry(const Sphere& sphere) const {
    constexpr float rounding = 1e-5F;
    const Float3 offset = sphere.centre - tip;
    const float distance = norm(offset);
    const float radius = sphere.radius + spread + rounding * distance;
    const float along = dot(offset, axis);
    const bool is_aside =
        sine <= 1 && (along < -radius ||
                      norm(cross(offset, axis)) * sqrtf(1 - sine * sine) - along * sine > radius);
    return is_aside || distance - radius > reach ? no_return : fmaxf(distance - radius, 0);
  }
};

/// Bounds one ray, which may shrink meanwhile.
struct Segment {
  const Ray& ray;

  /// Zero if the ray could enter it, or else `no_return`.
  HILSENSE_HD float entry(const Sphere& sphere) const {
    constexpr float rounding = 1e-5F;
    const Float3 offset = sphere.centre - ray.origin;
    const float along = fminf(fmaxf(dot(offset, ray.direction), 0), ray.far);
    const Float3 miss = offset - along * ray.direction;
    const float radius = sphere.radius + rounding * along;
    return ray.is_live() && dot(miss, miss) <= radius * radius ? 0 : no_return;
  }
};

/// Level 0 holds the bodies. Sphere i of each further level is around 32 i to 32 i + 31 of the
/// last.
struct BodyTree {
  static constexpr std::uint32_t width = 32;
  static constexpr int most_levels = 5;
  static constexpr std::uint32_t body_bits = 22;

  const Sphere* spheres = nullptr;      // level by level
  const std::uint64_t* keys = nullptr;  // of level 0, with each one's body in the low bits
  std::uint32_t count = 0;
  Float3 offset{};  // from the spheres' own origin to that of the rays

  HILSENSE_HD std::uint32_t size_of(int level) const {
    return (count + (1U << 5 * level) - 1) >> 5 * level;
  }
  HILSENSE_HD std::uint32_t start_of(int level) const {
    std::uint32_t start = 0;
    for (int below = 0; below < level; ++below) start += size_of(below);
    return start;
  }
  HILSENSE_HD int top() const {
    int level = 0;
    while (size_of(level) > width) ++level;
    return level;
  }
  HILSENSE_HD std::uint32_t all_spheres() const { return start_of(top() + 1); }

  HILSENSE_HD Sphere sphere(int level, std::uint32_t index) const {
    const Sphere own = spheres[start_of(level) + index];
    return {own.centre + offset, own.radius};
  }
  HILSENSE_HD std::uint32_t body(std::uint32_t index) const {
    return static_cast<std::uint32_t>(keys[index]) & ((1U << body_bits) - 1);
  }

  /// On one thread, for a Cone or a Segment, which `visit(body)` may shorten.
  template <class Bound, class Visit>
  HILSENSE_HD void for_each_within(const Bound& bound, Visit visit) const {
    const int highest = top();
    int level = highest;
    for (std::uint32_t index = 0; count > 0;) {
      const bool is_met = count == 1 || bound.entry(sphere(level, index)) < no_return;
      if (is_met && level > 0) {
        --level;
        index *= width;
        continue;
      }
      if (is_met) visit(body(index));
      for (++index; index % width == 0 || index == size_of(level); ++level) {
        if (level == highest) return;
        index = (index - 1) / width + 1;
      }
    }
  }
};

}  // namespace hilsense

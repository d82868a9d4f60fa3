// Bodies are put in order along a Morton curve and grouped by 32. That costs little more than
// refitting an old tree, which would loosen as its bodies drive apart.
#pragma once

#include "kernels/rays/team.h"
#include "models/rays/body_tree.h"

namespace hilsense {

/// Of a point that is no further than `extent` from the origin along any axis.
HILSENSE_HD std::uint64_t morton_code(Float3 point, float extent) {
  constexpr int bits = (64 - BodyTree::body_bits) / 3;
  std::uint64_t code = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // The origin is at a third, so that level ground through it lies on no cell's boundary.
    const float share = fminf(fmaxf((point[axis] / (extent + 1) + 1) / 3, 0), 1);
    const auto cell = static_cast<std::uint64_t>(share * ((1 << bits) - 1));
    for (int bit = 0; bit < bits; ++bit) code |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return code;
}

HILSENSE_HD Sphere sphere_around(const Sphere* spheres, std::uint32_t count) {
  Float3 low = spheres[0].centre;
  Float3 high = low;
  for (std::uint32_t i = 1; i < count; ++i) {
    const Float3 centre = spheres[i].centre;
    low = {fminf(low.x, centre.x), fminf(low.y, centre.y), fminf(low.z, centre.z)};
    high = {fmaxf(high.x, centre.x), fmaxf(high.y, centre.y), fmaxf(high.z, centre.z)};
  }
  Sphere around{0.5F * (low + high)};
  for (std::uint32_t i = 0; i < count; ++i)
    around.radius =
        fmaxf(around.radius, norm(spheres[i].centre - around.centre) + spheres[i].radius);
  return {around.centre, 1.00001F * around.radius};
}

/// A team calls it together. `keys` holds the bodies' numbers at first, and `bound(body)` gives
/// each one's sphere. `extent` starts at zero.
template <class Bound>
HILSENSE_HD void build_body_tree(std::uint64_t* keys, std::uint32_t count, Sphere* spheres,
                                 float& extent, Bound bound) {
  const BodyTree tree{spheres, keys, count};
  team::for_each(count, [&](std::uint32_t i) {
    const Float3 centre = bound(tree.body(i)).centre;
    team::raise(extent, fmaxf(fmaxf(fabsf(centre.x), fabsf(centre.y)), fabsf(centre.z)));
  });
  team::for_each(count, [&](std::uint32_t i) {
    keys[i] |= morton_code(bound(tree.body(i)).centre, extent) << BodyTree::body_bits;
  });
  team::sort(keys, count);
  team::for_each(count, [&](std::uint32_t i) { spheres[i] = bound(tree.body(i)); });
  for (int level = 0; level < tree.top(); ++level) {
    team::for_each(tree.size_of(level + 1), [&](std::uint32_t i) {
      const std::uint32_t first = i * BodyTree::width;
      spheres[tree.start_of(level + 1) + i] =
          sphere_around(spheres + tree.start_of(level) + first,
                        std::min(+BodyTree::width, tree.size_of(level) - first));
    });
  }
}

}  // namespace hilsense

// The tests of one ray against a box and a triangle. The axes are renamed so that the ray runs
// mostly along z, and distance along z, called depth, stands in for distance along the ray.
#pragma once

#include "kernels/rays/bvh.h"
#include "models/rays/scene.h"

namespace hilsense {

struct RayAxes {
  int x = 0;
  int y = 1;
  int z = 2;
  float sign = 1;  // of travel along z

  HILSENSE_HD static RayAxes along(Float3 d) {
    const int z = fabsf(d.x) > fmaxf(fabsf(d.y), fabsf(d.z)) ? 0 : fabsf(d.y) > fabsf(d.z) ? 1 : 2;
    return {z == 0 ? 1 : 0, z == 2 ? 1 : 2, z, d[z] < 0 ? -1.0F : 1.0F};
  }
};

/// A child's box in the renamed axes, with z as `sign` x z.
struct Box {
  Float3 low;
  Float3 high;

  HILSENSE_HD static Box of(const BvhNode& node, int child, const RayAxes& axes) {
    const auto side = [&](int index) { return node.sides[index][child]; };
    const int near_z = 2 * axes.z + (axes.sign < 0 ? 1 : 0);
    return {{side(2 * axes.x), side(2 * axes.y), axes.sign * side(near_z)},
            {side(2 * axes.x + 1), side(2 * axes.y + 1), axes.sign * side(near_z ^ 1)}};
  }
};

struct ShearedRay {
  /// Covers the rounding of a box test, so that it never turns away what a triangle would catch.
  static constexpr float slack = 1.00001F;

  Float3 origin;
  float slope_x = 0;  // for each unit of depth
  float slope_y = 0;
  float run_x = 0;  // their reciprocals
  float run_y = 0;
  float near = 0;
  float far = -1;  // shrinks to the nearest hit
  std::uint32_t triangle = BvhNode::no_child;
  float u = 0;
  float v = 0;

  HILSENSE_HD static ShearedRay of(const Ray& ray, const RayAxes& axes) {
    const float pace = axes.sign * ray.direction[axes.z];
    const float slope_x = ray.direction[axes.x] / pace;
    const float slope_y = ray.direction[axes.y] / pace;
    return {{ray.origin[axes.x], ray.origin[axes.y], axes.sign * ray.origin[axes.z]},
            slope_x,
            slope_y,
            reciprocal(slope_x),
            reciprocal(slope_y),
            pace * ray.near,
            pace * ray.far};
  }

  HILSENSE_HD bool has_hit() const { return triangle != BvhNode::no_child; }

  HILSENSE_HD Hit hit(const Ray& ray, const RayAxes& axes) const {
    if (!has_hit()) return {};
    return {far / (axes.sign * ray.direction[axes.z]), triangle, u, v};
  }

  HILSENSE_HD bool meets(const Box& box) const {
    const Float3 low = box.low - origin;
    const Float3 high = box.high - origin;
    const float enter =
        fmaxf(fmaxf(fminf(low.x * run_x, high.x * run_x), fminf(low.y * run_y, high.y * run_y)),
              fmaxf(low.z, near));
    const float leave =
        fminf(fminf(fmaxf(low.x * run_x, high.x * run_x), fmaxf(low.y * run_y, high.y * run_y)),
              fminf(high.z, far));
    return enter <= leave * slack;
  }

  /// The watertight test of Woop, Benthin and Wald (2013). Two triangles that share an edge get
  /// exactly opposite values for it, and zero counts for both, so no ray slips between them.
  HILSENSE_HD void test(const Coordinates* triangles, std::uint32_t index, const RayAxes& axes,
                        const CutOuts& cut_outs) {
    const Coordinates* own = triangles + std::size_t{3} * index;
    const Coordinates x = own[axes.x];
    const Coordinates y = own[axes.y];
    const Coordinates z = own[axes.z];
    const Float3 a = sheared(x.a, y.a, z.a, axes.sign);
    const Float3 b = sheared(x.b, y.b, z.b, axes.sign);
    const Float3 c = sheared(x.c, y.c, z.c, axes.sign);
    Float3 weights{edge(b, c), edge(c, a), edge(a, b)};
    if (fminf(fminf(weights.x, weights.y), weights.z) < 0 &&
        fmaxf(fmaxf(weights.x, weights.y), weights.z) > 0)
      return;
    weights = {exact_edge(b, c), exact_edge(c, a), exact_edge(a, b)};
    const float share = 1 / (weights.x + weights.y + weights.z);
    const float depth = share * dot(weights, Float3{a.z, b.z, c.z});
    if (!(depth >= near && depth <= far)) return;
    if (cut_outs.exist() && cut_outs.is_hole({depth, index, share * weights.y, share * weights.z}))
      return;
    far = depth;
    triangle = index;
    u = share * weights.y;
    v = share * weights.z;
  }

 private:
  HILSENSE_HD static float fused(float a, float b, float c) {
#ifdef __CUDA_ARCH__
    return __fmaf_rn(a, b, c);
#else
    return a * b + c;  // built with -ffp-contract=off
#endif
  }

  /// A corner as seen along the ray. It comes out the same in every triangle that shares it.
  HILSENSE_HD Float3 sheared(float x, float y, float z, float sign) const {
    const float depth = fused(sign, z, -origin.z);
    return {fused(-slope_x, depth, x - origin.x), fused(-slope_y, depth, y - origin.y), depth};
  }

  /// Kahan's difference of products. Plain ones would put a hit on a long, thin triangle
  /// centimetres off its plane.
  HILSENSE_HD static float exact_edge(Float3 from, Float3 to) {
    const float rounded = from.y * to.x;
    return fmaf(from.x, to.y, -rounded) - fmaf(from.y, to.x, -rounded);
  }

  /// Both products are rounded alike: fusing one of them would break the symmetry.
  HILSENSE_HD static float edge(Float3 from, Float3 to) {
#ifdef __CUDA_ARCH__
    return __fmul_rn(from.x, to.y) - __fmul_rn(from.y, to.x);
#else
    return from.x * to.y - from.y * to.x;
#endif
  }
};

}  // namespace hilsense

// Neighbouring rays of one sensor leave nearly one point in nearly one direction, so a warp takes
// them down the tree together, as one narrow beam. At a node each lane tests one of the 32 children
// against the beam; at a triangle each lane tests its own ray. No lane ever diverges, and a million
// triangles are only five levels deep.
#pragma once

#include "kernels/rays/lone_traversal.h"

namespace hilsense {

/// Bounds a group of rays: a pyramid whose tip is blunted by the spread of their origins.
class Frustum {
 public:
  /// `is_member(lane)` says which rays count; `leader` is one of them.
  template <class IsMember>
  HILSENSE_HD Frustum(const lanes::Each<ShearedRay>& rays, int leader, IsMember is_member) {
    constexpr float lift = 8;  // makes any slope positive, for `greatest`
    constexpr float margin = 4e-6F;
    constexpr float thin = 0.005F;  // in slope, and in metres at the tip
    const Float3 tip = lanes::vector_from(leader, [&](int i) { return rays[i].origin; });
    const auto most = [&](auto get) {
      return lanes::greatest([&](int i) { return is_member(i) ? get(rays[i]) : 0; });
    };
    const float spread = ShearedRay::slack * most([&](const ShearedRay& ray) {
                           const Float3 offset = ray.origin - tip;
                           return fmaxf(fmaxf(fabsf(offset.x), fabsf(offset.y)), fabsf(offset.z));
                         });
    low_tip_ = tip - Float3{spread, spread, spread};
    high_tip_ = tip + Float3{spread, spread, spread};
    const float upper_x =
        most([&](const ShearedRay& ray) { return lift + ray.slope_x; }) - lift + margin;
    const float lower_x =
        lift - most([&](const ShearedRay& ray) { return lift - ray.slope_x; }) - margin;
    const float upper_y =
        most([&](const ShearedRay& ray) { return lift + ray.slope_y; }) - lift + margin;
    const float lower_y =
        lift - most([&](const ShearedRay& ray) { return lift - ray.slope_y; }) - margin;
    upper_run_x_ = reciprocal(upper_x);
    lower_run_x_ = reciprocal(lower_x);
    upper_run_y_ = reciprocal(upper_y);
    lower_run_y_ = reciprocal(lower_y);
    is_thin_ = fmaxf(fmaxf(upper_x - lower_x, upper_y - lower_y), spread) < thin;
  }

  /// Whether a box that it meets nearly always meets one of its rays too.
  HILSENSE_HD bool is_thin() const { return is_thin_; }

  /// The least depth at which any of the rays could enter the box; beyond `reach` if none can.
  HILSENSE_HD float entry(const Box& box, float reach) const {
    const Float3 low = box.low - high_tip_;
    const Float3 high = box.high - low_tip_;
    float enter = fmaxf(low.z, 0);
    float leave = fminf(high.z, reach);
    // The upper face must have risen to the box's low side, and the lower one not passed its high
    // side.
    const auto limit = [&](float depth, bool is_entering) {
      enter = is_entering ? fmaxf(enter, depth) : enter;
      leave = is_entering ? leave : fminf(leave, depth);
    };
    limit(low.x * upper_run_x_, upper_run_x_ > 0);
    limit(high.x * lower_run_x_, lower_run_x_ < 0);
    limit(low.y * upper_run_y_, upper_run_y_ > 0);
    limit(high.y * lower_run_y_, lower_run_y_ < 0);
    return enter <= leave ? fabsf(enter) : no_return;
  }

 private:
  Float3 low_tip_;
  Float3 high_tip_;
  float upper_run_x_;
  float lower_run_x_;
  float upper_run_y_;
  float lower_run_y_;
  bool is_thin_;
};

/// Our own tracer, over a BVH. It compiles for the host too.
struct BvhTracer {
  Bvh bvh;

  /// All lanes call it together. Rays that point too far apart go down in several groups.
  HILSENSE_HD void trace(std::uint32_t mesh, const lanes::Each<Ray>& rays, lanes::Each<Hit>& hits,
                         const CutOuts& cut_outs = {}, Spacing spacing = Spacing::cells) const {
    constexpr float cos_of_widest_group = 0.97F;
    lanes::for_each([&](int i) { hits[i] = {}; });
    for (std::uint32_t waiting = lanes::where([&](int i) { return rays[i].is_live(); });
         waiting != 0;) {
      const int leader = lanes::highest_of(waiting);
      const Float3 ahead = lanes::vector_from(leader, [&](int i) { return rays[i].direction; });
      const std::uint32_t group = waiting & lanes::where([&](int i) {
                                    return dot(rays[i].direction, ahead) > cos_of_widest_group;
                                  });
      const auto is_member = [&](int i) { return (group >> i & 1) != 0; };
      waiting &= ~group & ~(1U << leader);

      const RayAxes axes = RayAxes::along(ahead);
      lanes::Each<ShearedRay> sheared;
      lanes::for_each(
          [&](int i) { sheared[i] = is_member(i) ? ShearedRay::of(rays[i], axes) : ShearedRay{}; });
      const Frustum frustum(sheared, leader, is_member);
      descend(bvh.trees[mesh], axes, frustum, sheared, cut_outs,
              spacing == Spacing::samples && frustum.is_thin());
      lanes::for_each([&](int i) {
        if (is_member(i)) hits[i] = sheared[i].hit(rays[i], axes);
      });
    }
  }

  HILSENSE_HD Hit trace(std::uint32_t mesh, const Ray& ray, const CutOuts& cut_outs = {},
                        Search search = Search::nearest) const {
    return LoneTraversal(bvh, mesh, ray).run(cut_outs, search);
  }

 private:
  /// What is left to visit of one node: for each child, its depth's bits with its lane below them.
  struct Level {
    static constexpr std::uint32_t done = ~0U;

    std::uint32_t node;
    lanes::Each<std::uint32_t> turns;
  };

  HILSENSE_HD const Coordinates* triangles_of(Bvh::Tree tree) const {
    return bvh.triangles + std::size_t{3} * tree.first_triangle;
  }

  HILSENSE_HD static float reach_of(const lanes::Each<ShearedRay>& rays) {
    return ShearedRay::slack * lanes::greatest([&](int i) { return fabsf(fmaxf(rays[i].far, 0)); });
  }

  HILSENSE_HD void descend(Bvh::Tree tree, const RayAxes& axes, const Frustum& frustum,
                           lanes::Each<ShearedRay>& rays, const CutOuts& cut_outs,
                           bool trusts_frustum) const {
    constexpr std::uint32_t lane_bits = lanes::count - 1;
    const Coordinates* triangles = triangles_of(tree);
    std::array<Level, Bvh::deepest> above;
    int depth = 0;
    Level level{tree.root, {}};
    float reach = reach_of(rays);
    for (;;) {
      // Test the node's children against the beam, and the triangles among them against the rays.
      lanes::Each<std::uint32_t> children;
      std::uint32_t leaves = lanes::where([&](int i) {
        const BvhNode& node = bvh.nodes[level.node];
        const float entry = frustum.entry(Box::of(node, i, axes), reach);
        children[i] = node.children[i];
        const bool is_met = entry < no_return;
        const bool is_triangle = (children[i] & BvhNode::triangle_bit) != 0;
        level.turns[i] =
            is_met && !is_triangle ? (lanes::bits_of(entry) & ~lane_bits) | i : Level::done;
        // The warp takes them one by one, and would wait for each in turn.
        if (is_met && is_triangle) {
          const Coordinates* own =
              triangles + std::size_t{3} * (children[i] ^ BvhNode::triangle_bit);
          lanes::prefetch(own);
          lanes::prefetch(own + 2);
        }
        return is_met && is_triangle;
      });
      if (leaves != 0) {
        do {
          const int leaf = lanes::highest_of(leaves);
          leaves ^= 1U << leaf;
          const std::uint32_t triangle =
              lanes::from(leaf, [&](int i) { return children[i]; }) ^ BvhNode::triangle_bit;
          lanes::for_each([&](int i) { rays[i].test(triangles, triangle, axes, cut_outs); });
        } while (leaves != 0);
        reach = reach_of(rays);
      }

      // Go on to the nearest node, here or further up, that some ray really meets.
      for (;;) {
        const std::uint32_t turn = lanes::least([&](int i) { return level.turns[i]; });
        if (turn > (lanes::bits_of(reach) | lane_bits)) {
          if (depth == 0) return;
          level = above[--depth];
          continue;
        }
        const auto slot = static_cast<int>(turn & lane_bits);
        lanes::for_each([&](int i) { level.turns[i] = i == slot ? Level::done : level.turns[i]; });
        const BvhNode& node = bvh.nodes[level.node];
        const std::uint32_t child = node.children[slot];
        if (!trusts_frustum) {
          const Box box = Box::of(node, slot, axes);
          if (lanes::where([&](int i) { return rays[i].meets(box); }) == 0) continue;
        }
        above[depth++] = level;
        level.node = child;
        break;
      }
    }
  }
};

/// For a plain scene. Its kernels spend no registers on cut-outs, or on where a triangle was hit.
struct PlainTracer {
  BvhTracer tracer;

  HILSENSE_HD void trace(std::uint32_t mesh, const lanes::Each<Ray>& rays, lanes::Each<Hit>& hits,
                         const CutOuts& /*none*/, Spacing spacing) const {
    tracer.trace(mesh, rays, hits, {}, spacing);
    lanes::for_each([&](int i) { hits[i].u = hits[i].v = 0; });
  }
  HILSENSE_HD Hit trace(std::uint32_t mesh, const Ray& ray, const CutOuts& /*none*/,
                        Search search) const {
    const Hit hit = tracer.trace(mesh, ray, {}, search);
    return {hit.distance, hit.triangle};
  }
};

}  // namespace hilsense

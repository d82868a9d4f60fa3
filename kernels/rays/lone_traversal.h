// One ray on one thread, down the narrow tree.
#pragma once

#include "kernels/rays/sheared_ray.h"

namespace hilsense {

class LoneTraversal {
 public:
  HILSENSE_HD LoneTraversal(const Bvh& bvh, std::uint32_t mesh, const Ray& ray)
      : nodes_(bvh.narrow_nodes),
        triangles_(bvh.triangles + std::size_t{3} * bvh.trees[mesh].first_triangle),
        root_(bvh.trees[mesh].narrow_root),
        bias_bits_(bvh.bias_bits),
        ray_(ray),
        run_{reciprocal(ray.direction.x), reciprocal(ray.direction.y),
             reciprocal(ray.direction.z)} {}

  HILSENSE_HD Hit run(const CutOuts& cut_outs, Search search) const {
    constexpr std::uint32_t done = BvhNode::no_child;
    const RayAxes axes = RayAxes::along(ray_.direction);
    const float per_depth = fabsf(run_[axes.z]);
    ShearedRay sheared = ShearedRay::of(ray_, axes);
    std::array<std::uint32_t, NarrowNode::most_waiting> waiting;
    waiting[0] = done;
    int count = 1;
    for (std::uint32_t next = root_;; next = waiting[--count]) {
      // The lanes of a warp go on to their triangles together.
      while ((next & BvhNode::triangle_bit) == 0) {
        const NarrowNode node = nodes_[next];
        std::array<Turn, NarrowNode::width> turns = turns_in(node, per_depth * sheared.far);
        if (search == Search::nearest) sort(turns);
        next = waiting[--count];
        // Without a branch, which would cost more than all the arithmetic.
        HILSENSE_UNROLL
        for (int i = NarrowNode::width - 1; i >= 0; --i) {
          const bool is_met = turns[i].entry < no_return;
          if (is_met) waiting[count] = next;
          count += is_met ? 1 : 0;
          next = is_met ? turns[i].child : next;
        }
      }
      if (next == done) break;
      sheared.test(triangles_, next ^ BvhNode::triangle_bit, axes, cut_outs);
      if (search == Search::any && sheared.has_hit()) break;
    }
    return sheared.hit(ray_, axes);
  }

 private:
  struct Turn {
    float entry;
    std::uint32_t child;
  };

  /// `NarrowNode::bias` plus one byte of a word, without a conversion, which a GPU does slowly.
  HILSENSE_HD float biased(std::uint32_t word, int byte) const {
#ifdef __CUDA_ARCH__
    return __uint_as_float(__byte_perm(word, bias_bits_, 0x7404 + 0x10 * byte));
#else
    return std::bit_cast<float>(bias_bits_ | (word >> 8 * byte & 0xff) << 8);
#endif
  }

  /// Floats are in the order of their bits unless both are negative, and Hopper compares three
  /// integers at once. So these are right wherever the result is positive.
  HILSENSE_HD static float latest(Float3 v) {
#ifdef __CUDA_ARCH__
    return __int_as_float(
        __vimax3_s32_relu(__float_as_int(v.x), __float_as_int(v.y), __float_as_int(v.z)));
#else
    return std::max({v.x, v.y, v.z, 0.0F});
#endif
  }
  HILSENSE_HD static float earliest(Float3 v) {
#ifdef __CUDA_ARCH__
    return __int_as_float(
        __vimin3_s32(__float_as_int(v.x), __float_as_int(v.y), __float_as_int(v.z)));
#else
    return std::min({v.x, v.y, v.z});
#endif
  }

  HILSENSE_HD std::array<Turn, NarrowNode::width> turns_in(const NarrowNode& node,
                                                           float reach) const {
    std::array<Turn, NarrowNode::width> turns{};
    HILSENSE_UNROLL
    for (int i = 0; i < NarrowNode::width; ++i) {
      const auto crossing = [&](int axis, bool is_far) {
        const std::uint32_t sides = (run_[axis] < 0) != is_far ? node.high[axis] : node.low[axis];
        return (node.origin[axis] - ray_.origin[axis]) * run_[axis] +
               node.step[axis] * run_[axis] * biased(sides, i);
      };
      const float enter = latest({crossing(0, false), crossing(1, false), crossing(2, false)});
      const float leave =
          fminf(earliest({crossing(0, true), crossing(1, true), crossing(2, true)}), reach);
      turns[i] = {no_return, node.children[i]};
      if (enter <= leave * ShearedRay::slack) turns[i] = {enter, node.children[i]};
    }
    return turns;
  }

  HILSENSE_HD static void sort(std::array<Turn, NarrowNode::width>& turns) {
    const auto order = [](Turn& a, Turn& b) {
      const Turn first = a;
      const bool is_wrong = b.entry < a.entry;
      a = is_wrong ? b : a;
      b = is_wrong ? first : b;
    };
    order(turns[0], turns[1]);
    order(turns[2], turns[3]);
    order(turns[0], turns[2]);
    order(turns[1], turns[3]);
    order(turns[1], turns[2]);
  }

  const NarrowNode* nodes_;
  const Coordinates* triangles_;
  std::uint32_t root_;
  std::uint32_t bias_bits_;
  Ray ray_;
  Float3 run_;
};

}  // namespace hilsense

#pragma once

#include "kernels/rays/lanes.h"
#include "models/rays/body_tree.h"

namespace hilsense {

/// Takes a tile's rays down a tree of bodies as one cone, nearest first. At a node each lane tests
/// one sphere. All lanes call it together, and `ray(lane)` gives their rays as they are by then.
class BodyWalk {
 public:
  static constexpr std::uint32_t none = ~0U;

  /// The next body that some ray may meet, or `none` and then the walk starts over.
  template <class GetRay>
  HILSENSE_HD std::uint32_t next(const BodyTree& tree, GetRay ray) {
    constexpr std::uint32_t lane_bits = lanes::count - 1;
    if (tree.count <= 1) {  // not worth a cone
      level_ = level_ < 0 && tree.count == 1 ? 0 : -1;
      return level_ == 0 ? tree.body(0) : none;
    }
    const float reach = lanes::greatest([&](int i) { return fabsf(fmaxf(ray(i).far, 0)); });
    if (level_ < 0) enter(tree, tree.top(), 0, reach, ray);
    for (;;) {
      lanes::Each<std::uint32_t>& turns = turns_[level_];
      const std::uint32_t turn = lanes::least([&](int i) { return turns[i]; });
      if (turn > (lanes::bits_of(reach) | lane_bits)) {
        first_ = first_ / BodyTree::width & ~lane_bits;
        level_ = tree.size_of(level_) > BodyTree::width ? level_ + 1 : -1;
        if (level_ < 0) return none;
        continue;
      }
      const auto slot = static_cast<int>(turn & lane_bits);
      lanes::for_each([&](int i) { turns[i] = i == slot ? none : turns[i]; });
      if (level_ == 0) return tree.body(first_ + slot);
      enter(tree, level_ - 1, (first_ + slot) * BodyTree::width, reach, ray);
    }
  }

 private:
  /// The cone is made anew for each node, which leaves its registers to the triangles.
  template <class GetRay>
  HILSENSE_HD void enter(const BodyTree& tree, int level, std::uint32_t first, float reach,
                         GetRay ray) {
    const std::uint32_t live = lanes::where([&](int i) { return ray(i).is_live(); });
    constexpr std::uint32_t first_half = 0x3ffff;  // the cone is narrowest around a middle lane
    const int leader = lanes::highest_of((live & first_half) != 0 ? live & first_half : live | 1);
    Cone cone{lanes::vector_from(leader, [&](int i) { return ray(i).origin; }),
              lanes::vector_from(leader, [&](int i) { return ray(i).direction; }), 0, 0, reach};
    const auto most = [&](auto get) {
      return lanes::greatest([&](int i) { return ray(i).is_live() ? get(ray(i)) : 0; });
    };
    cone.spread = most([&](const Ray& own) { return norm(own.origin - cone.tip); });
    cone.sine = most([&](const Ray& own) { return Cone::sine_between(cone.axis, own.direction); });
    level_ = level;
    first_ = first;
    lanes::for_each([&](int i) {
      const bool exists = live != 0 && first + i < tree.size_of(level);
      const float entry = exists ? cone.entry(tree.sphere(level, first + i)) : no_return;
      turns_[level][i] =
          entry < no_return ? (lanes::bits_of(entry) & ~(lanes::count - 1)) | i : none;
    });
  }

  int level_ = -1;
  std::uint32_t first_ = 0;  // the node's first sphere
  /// What is left to visit on each level: each sphere's distance, with its lane in the low bits.
  std::array<lanes::Each<std::uint32_t>, BodyTree::most_levels> turns_;
};

}  // namespace hilsense

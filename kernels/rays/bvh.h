// Two bounding volume hierarchies over the same triangles: one for rays that go down together, and
// one for rays that go alone.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/rays/lanes.h"

namespace hilsense {

/// As wide as a warp, so that each lane tests one child.
struct alignas(128) BvhNode {
  static constexpr std::uint32_t triangle_bit = 1U << 31;
  static constexpr std::uint32_t no_child = ~0U;

  /// [2 x axis] is the low side of each child's box, and [2 x axis + 1] the high one.
  std::array<std::array<float, lanes::count>, 6> sides;
  std::array<std::uint32_t, lanes::count> children;  // a node, or with `triangle_bit` a triangle
};

/// Half a cache line. A side of a child's box is at `origin` + (`bias` + its byte) x `step`.
struct alignas(64) NarrowNode {
  static constexpr int width = 4;
  static constexpr float bias = 32768;
  static constexpr int most_waiting = 128;  // children that a ray may have left for later

  std::array<float, 3> origin;
  std::array<float, 3> step;
  std::array<std::uint32_t, 3> low;  // a byte for each child
  std::array<std::uint32_t, 3> high;
  std::array<std::uint32_t, width> children;
};

/// One coordinate of a triangle's three corners. A triangle is three of them, so that taking its
/// axes in another order costs nothing.
struct alignas(16) Coordinates {
  float a;
  float b;
  float c;
};

/// The trees of all meshes, where one processor keeps them.
struct Bvh {
  static constexpr int deepest = 24;

  struct Tree {
    std::uint32_t root;
    std::uint32_t narrow_root;
    std::uint32_t first_triangle;
  };

  const Tree* trees = nullptr;
  const BvhNode* nodes = nullptr;
  const NarrowNode* narrow_nodes = nullptr;
  const Coordinates* triangles = nullptr;
  /// As a constant in the code, it would take the one place for that in each instruction that uses
  /// it.
  std::uint32_t bias_bits = std::bit_cast<std::uint32_t>(NarrowNode::bias);
};

}  // namespace hilsense

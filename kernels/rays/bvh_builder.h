#pragma once

#include "kernels/rays/bvh.h"
#include "kernels/rays/geometry.h"

namespace hilsense {

/// A BVH in host memory. Embree builds a binary tree by the surface area heuristic, with
/// spatial splits, and that is gathered from the leaves up into wide nodes, and from the root down
/// into narrow ones.
struct BuiltBvh {
  explicit BuiltBvh(const std::vector<Mesh>& meshes);

  Bvh view() const { return {trees.data(), nodes.data(), narrow_nodes.data(), triangles.data()}; }

  std::vector<Bvh::Tree> trees;
  std::vector<BvhNode> nodes;
  std::vector<NarrowNode> narrow_nodes;
  std::vector<Coordinates> triangles;
};

}  // namespace hilsense

#pragma once

#include <memory>

#include "kernels/rays/geometry.h"
#include "models/rays/scene.h"

namespace hilsense {

/// The still triangles of a scene that a box can meet while it moves on one level.
class Walls {
 public:
  /// The box is upright, and its centre stays at `height`.
  Walls(const Scene& scene, const Geometry& geometry, Tables tables, Vec3 box_size, double height);
  ~Walls();

  bool touch(Vec3 centre, double yaw) const;

 private:
  struct Index;

  Vec3 half_size_;
  std::unique_ptr<Index> index_;
};

}  // namespace hilsense

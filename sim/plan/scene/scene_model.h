#pragma once

#include "sim/plan/scene/mesh_file.h"

namespace hilsense {

/// Takes a point to `position` + `matrix` x the point.
struct Stretch {
  Mat3 matrix = Mat3::diagonal({1, 1, 1});
  Vec3 position;

  Vec3 operator()(Vec3 point) const { return position + matrix * point; }
};

struct Extent {
  Vec3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vec3 high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void include(Vec3 p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
  Vec3 centre() const { return 0.5 * (low + high); }
  std::vector<Vec3> corners() const {
    std::vector<Vec3> all;
    for (const double x : {low.x, high.x}) {
      for (const double y : {low.y, high.y}) all.insert(all.end(), {{x, y, low.z}, {x, y, high.z}});
    }
    return all;
  }
};

/// A mesh file or a shape, which many entries may share.
struct SceneModel {
  explicit SceneModel(LoadedMesh loaded) : mesh(std::move(loaded)) {
    for (const Surface& surface : mesh.surfaces) {
      triangles += surface.corners.size() / 3;
      for (const Vec3& corner : surface.corners) extent.include(corner);
    }
  }

  /// With fewer, a copy takes less than an instance does.
  bool is_worth_sharing() const { return triangles >= 100; }

  LoadedMesh mesh;
  Extent extent;
  std::size_t triangles = 0;
};

}  // namespace hilsense

// A thing in the scene, as it comes from a file or a shape and before it is placed.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "models/rays/scene.h"
#include "sim/plan/scene/picture.h"

namespace hilsense {

/// A material whose pictures are not yet in the tables.
struct Coating {
  static constexpr float usual_cutoff = 0.5F;

  void take_from_base(Material::Map map) {
    pictures.at(map) = pictures[Material::base];
    material.maps.at(map) = material.maps[Material::base];
  }

  Material material;
  std::array<std::shared_ptr<const Picture>, Material::all_maps> pictures;
  float opacity = 1;  // a factor on the alpha
};

/// Triangles that look alike. Each list after the first has one for each triangle, or none.
struct Surface {
  std::vector<Vec3> corners;  // three for each triangle
  std::vector<FaceMapping> mappings{};
  std::vector<Corners> normals{};  // zero where there is none
  std::vector<Corners> colours{};
  Coating coating{};
  bool has_colour = false;
};

inline Float3 unit_or_zero(Vec3 v) { return std::isnormal(norm(v)) ? narrowed(unit(v)) : Float3{}; }

}  // namespace hilsense

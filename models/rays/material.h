#pragma once

#include "models/rays/ray.h"
#include "models/rays/texture.h"

namespace hilsense {

/// glTF's metallic-roughness material, with what lidars and radars need.
struct Material {
  /// Each multiplies its factors. `finish` has the roughness in green, and `metallic` in blue.
  enum Map { base, emissive, finish, opacity, all_maps };

  float reflectivity = 0.5;
  float radar_reflectivity = 0.1;
  std::uint32_t label = 0;
  std::int32_t coloured_maps = 0;  // up to the last that exists, of those before `opacity`
  Float3 colour;                   // linear
  Float3 emission;
  float metallic = 0;
  float roughness = 1;
  bool has_vertex_normals = false;
  bool has_vertex_colours = false;
  float alpha_cutoff = 0;    // where the opacity is less, there is a hole
  float mean_luminance = 0;  // of the base map
  float texture_repeats = 1;
  std::array<Texture, all_maps> maps{};
};

struct alignas(16) Face {
  Float3 normal;
  std::uint32_t material = 0;
};

template <class Value>
HILSENSE_HD Value interpolated(const std::array<Value, 3>& corners, const Hit& hit) {
  return corners[0] + hit.u * (corners[1] - corners[0]) + hit.v * (corners[2] - corners[0]);
}

/// A triangle's corners in its textures.
struct FaceMapping {
  std::array<float, 3> u{};
  std::array<float, 3> v{};
  Float3 u_gradient{};  // in the mesh's axes
  Float3 v_gradient{};

  HILSENSE_HD TexturePoint at(const Hit& hit, float repeats) const {
    return {repeats * interpolated(u, hit), repeats * interpolated(v, hit)};
  }
};

/// A triangle's vertex normals, or its linear vertex colours.
using Corners = std::array<Float3, 3>;

}  // namespace hilsense

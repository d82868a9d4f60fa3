// What a surface looks like where a ray meets it, and the light that needs no further rays.
#pragma once

#include "models/rays/scene.h"

namespace hilsense {

struct Look {
  Float3 colour;
  Float3 emission;
  float metallic = 0;
  float roughness = 1;
  Float3 normal;  // smoothed, on the ray's side

  /// For a ray that is `width` metres wide where it hits.
  HILSENSE_HD static Look of(const SurfaceHit& hit, float width, Tables tables) {
    const Material& material = *hit.material;
    Look look{material.colour, material.emission, material.metallic, material.roughness,
              hit.normal};
    if (material.has_vertex_colours) {
      look.colour =
          per_axis_product(look.colour, interpolated(tables[hit.body->colours][hit.triangle], hit));
    }
    if (material.has_vertex_normals) {
      const Float3 smooth = hit.outward(interpolated(tables[hit.body->normals][hit.triangle], hit));
      const float facing = dot(smooth, hit.normal);
      if (facing != 0) look.normal = (facing > 0 ? 1.0F : -1.0F) * unit(smooth);
    }
    return material.coloured_maps > 0 ? mapped(look, hit, width, tables) : look;
  }

 private:
  /// By value, since a reference would keep its caller's copies out of registers.
  HILSENSE_CALLED static Look mapped(Look look, SurfaceHit hit, float width, Tables tables) {
    const Material& material = *hit.material;
    const FaceMapping& mapping = tables[hit.body->mappings][hit.triangle];
    // How a coordinate changes as the ray moves aside by its width.
    const auto across = [&](Float3 in_mesh) {
      const Float3 gradient = material.texture_repeats * width * hit.outward(in_mesh);
      return gradient + dot(gradient, hit.direction) / fmaxf(hit.cos_incidence, 1e-4F) * hit.normal;
    };
    const Float3 u = across(mapping.u_gradient);
    const Float3 v = across(mapping.v_gradient);
    for (int map = 0; map < material.coloured_maps; ++map) {
      if (!material.maps[map].exists()) continue;
      const Float3 factor = material.maps[map].mean_over(mapping.at(hit, material.texture_repeats),
                                                         {dot(u, u), dot(u, v), dot(v, v)}, tables);
      if (map == Material::base) look.colour = per_axis_product(look.colour, factor);
      if (map == Material::emissive) look.emission = per_axis_product(look.emission, factor);
      if (map == Material::finish) {
        look.roughness *= factor.y;
        look.metallic *= factor.z;
      }
    }
    return look;
  }
};

/// For a lidar. The material's own is the mean over its texture.
HILSENSE_HD float reflectivity_at(const SurfaceHit& hit, Tables tables) {
  const Material& material = *hit.material;
  if (material.mean_luminance == 0) return material.reflectivity;
  const TexturePoint point =
      tables[hit.body->mappings][hit.triangle].at(hit, material.texture_repeats);
  const float luminance = luminance_of(material.maps[Material::base].colour_at(point, 0, tables));
  return fminf(material.reflectivity * luminance / material.mean_luminance, 1);
}

/// Light is linear. A source's is that of a white, matte surface that faces it.
struct Daylight {
  Float3 toward_sun;
  Float3 sun;
  float ambient = 0;
  Float3 sky;
  Float3 fog;
  float extinction = 0;  // of fog, per metre

  HILSENSE_HD Float3 background() const { return extinction > 0 ? fog : sky; }

  HILSENSE_HD Float3 through_fog(Float3 light, float distance) const {
    return extinction > 0 ? fog + expf(-extinction * distance) * (light - fog) : light;
  }

  /// As if it were matte, and without shadows.
  HILSENSE_HD Float3 flat(const Look& look) const {
    const Float3 light =
        Float3{ambient, ambient, ambient} + fmaxf(dot(look.normal, toward_sun), 0) * sun;
    return look.emission + per_axis_product(light, look.colour);
  }
};

}  // namespace hilsense

// Matte surfaces under a sun and an even sky, without shadows.
#pragma once

#include "models/rays/scene.h"

namespace hilsense {

HILSENSE_HD float linear_from_srgb(float value) {
  return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}
HILSENSE_HD float srgb_from_linear(float value) {
  return value <= 0.0031308F ? 12.92F * value : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
}

/// Bilinear, and repeating.
HILSENSE_HD Float3 texture_at(Rows<Texel> texels, std::int32_t width, float u, float v) {
  const auto height = static_cast<std::int32_t>(texels.size) / width;
  const float x = (u - floorf(u) + 1) * static_cast<float>(width) - 0.5F;
  const float y = (v - floorf(v) + 1) * static_cast<float>(height) - 0.5F;
  const auto row = [&](std::int32_t down) {
    const auto texel = [&](std::int32_t right) {
      const Texel& found = texels[(static_cast<std::int32_t>(y) + down) % height * width +
                                  (static_cast<std::int32_t>(x) + right) % width];
      return Float3{static_cast<float>(found.red), static_cast<float>(found.green),
                    static_cast<float>(found.blue)};
    };
    return texel(0) + (x - floorf(x)) * (texel(1) - texel(0));
  };
  const Float3 srgb = 1 / 255.0F * (row(0) + (y - floorf(y)) * (row(1) - row(0)));
  return {linear_from_srgb(srgb.x), linear_from_srgb(srgb.y), linear_from_srgb(srgb.z)};
}

HILSENSE_HD Float3 base_colour(const SurfaceHit& hit, Tables tables) {
  const Material& material = *hit.material;
  if (material.texture.size == 0) return material.colour;
  const FaceMapping& mapping = tables[hit.body->mappings][hit.triangle];
  const auto at_hit = [&](const std::array<float, 3>& corners) {
    return material.texture_repeats *
           (corners[0] + hit.u * (corners[1] - corners[0]) + hit.v * (corners[2] - corners[0]));
  };
  return per_axis_product(material.colour,
                          texture_at(tables[material.texture], material.texture_width,
                                     at_hit(mapping.u), at_hit(mapping.v)));
}

struct Daylight {
  Float3 toward_sun;
  float ambient = 0;  // the share of full light that reaches a surface facing away
  Float3 sky;
  float extinction = 0;  // of fog, per metre

  /// Linear, where 1 is a white surface that faces the sun.
  HILSENSE_HD Float3 seen(const SurfaceHit& hit, Tables tables) const {
    constexpr Float3 fog{0.7F, 0.7F, 0.7F};
    if (!hit.exists()) return extinction > 0 ? fog : sky;
    const Float3 lit = (ambient + (1 - ambient) * fmaxf(dot(hit.normal, toward_sun), 0)) *
                       base_colour(hit, tables);
    return extinction > 0 ? fog + expf(-extinction * hit.distance) * (lit - fog) : lit;
  }
};

}  // namespace hilsense

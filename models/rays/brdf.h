// glTF's metallic-roughness reflection: GGX microfacets with Smith's separable shadowing, over a
// Lambertian base. A dielectric follows Fresnel's equations for an index of 1.5, and a metal
// Schlick's approximation. Roughness 1 without metal is purely Lambertian.
#pragma once

#include "models/core/constants.h"
#include "models/rays/shading.h"

namespace hilsense {

class Brdf {
 public:
  /// A way on for a path, and what the light from there is to be multiplied by.
  struct Scattered {
    Float3 direction;
    Float3 weight;
  };

  HILSENSE_HD Brdf(const Look& look, Float3 toward_eye) : look_(look), toward_eye_(toward_eye) {}

  /// The share of a source's light that reaches the eye: pi times the BRDF times the cosine.
  HILSENSE_HD Float3 reflected(Float3 toward_light) const {
    const float cosine = dot(look_.normal, toward_light);
    if (cosine <= 0) return {};
    if (is_matte()) return cosine * look_.colour;
    const Float3 half = unit(toward_eye_ + toward_light);
    const float facing = fminf(fmaxf(dot(half, toward_eye_), 0), 1);
    const float gloss = gloss_density(half) * unshadowed(cosine);
    const float coat = fresnel(facing);
    const float rim = (1 - facing) * (1 - facing) * (1 - facing) * (1 - facing) * (1 - facing);
    const Float3 white{1, 1, 1};
    return look_.metallic * gloss * (look_.colour + rim * (white - look_.colour)) +
           (1 - look_.metallic) * (coat * gloss * white + (1 - coat) * cosine * look_.colour);
  }

  /// The three numbers are uniform from 0 to 1.
  HILSENSE_HD Scattered scatter(float turn, float height, float lobe) const {
    const float chance = chance_of_gloss();
    const Float3 direction = lobe < chance ? mirrored(turn, height)
                                           : unit(look_.normal + on_cap(turn, height, -0.9999F));
    if (is_matte()) return {direction, look_.colour};
    const float cosine = dot(look_.normal, direction);
    if (!(cosine > 0)) return {look_.normal, {}};
    const float density =
        chance * gloss_density(unit(toward_eye_ + direction)) + (1 - chance) * cosine;
    return {direction, 1 / density * reflected(direction)};
  }

 private:
  HILSENSE_HD bool is_matte() const { return look_.roughness >= 1 && look_.metallic <= 0; }
  HILSENSE_HD float alpha() const { return fmaxf(look_.roughness * look_.roughness, 2e-3F); }
  HILSENSE_HD float cos_of_eye() const { return fmaxf(dot(look_.normal, toward_eye_), 1e-3F); }

  HILSENSE_HD static float fresnel(float cosine) {
    constexpr float index = 1.5F;
    const float g = sqrtf(index * index - 1 + cosine * cosine);
    const float across = (g - cosine) / (g + cosine);
    const float ratio = (cosine * (g + cosine) - 1) / (cosine * (g - cosine) + 1);
    return 0.5F * across * across * (1 + ratio * ratio);
  }

  HILSENSE_HD float unshadowed(float cosine) const {
    const float squared = alpha() * alpha();
    return 2 * cosine / (cosine + sqrtf(squared + (1 - squared) * cosine * cosine));
  }

  /// Pi times the density of the directions that `mirrored` gives.
  HILSENSE_HD float gloss_density(Float3 half) const {
    const Float3 aside = cross(look_.normal, half);  // 1 - cos^2 would cancel on a mirror
    const float along = alpha() * dot(look_.normal, half);
    const float peak = alpha() / (dot(aside, aside) + along * along);
    return peak * peak * unshadowed(cos_of_eye()) / (4 * cos_of_eye());
  }

  HILSENSE_HD float chance_of_gloss() const {
    if (is_matte()) return 0;
    const float coat = fresnel(cos_of_eye());
    return 1 - (1 - look_.metallic) * luminance_of(look_.colour) * (1 - coat) /
                   (luminance_of(look_.colour) * (1 - coat) + coat);
  }

  /// Uniform over the part of the unit sphere that lies above `lowest`, along the normal.
  HILSENSE_HD Float3 on_cap(float turn, float height, float lowest) const {
    const Float3 n = look_.normal;
    const Float3 first = unit(fabsf(n.z) < 0.7F ? Float3{-n.y, n.x, 0} : Float3{0, -n.z, n.y});
    const float rise = 1 - height * (1 - lowest);
    const float radius = sqrtf(fmaxf(1 - rise * rise, 0));
    const std::array<float, 2> around = on_circle(turn);
    return rise * n + radius * around[0] * first + radius * around[1] * cross(n, first);
  }

  /// In a microfacet that the eye sees, by the spherical caps of Dupuy and Benyoub (2023).
  HILSENSE_HD Float3 mirrored(float turn, float height) const {
    const auto squeezed = [&](Float3 v) {
      return unit(alpha() * v + (1 - alpha()) * dot(v, look_.normal) * look_.normal);
    };
    const Float3 eye = squeezed(toward_eye_);
    const Float3 facet = squeezed(eye + on_cap(turn, height, -0.9999F * dot(eye, look_.normal)));
    return 2 * dot(toward_eye_, facet) * facet - toward_eye_;
  }

  HILSENSE_HD static std::array<float, 2> on_circle(float turn) {
    const float angle = static_cast<float>(two_pi) * (turn - 0.5F);
#ifdef __CUDA_ARCH__
    return {__cosf(angle), __sinf(angle)};
#else
    return {cosf(angle), sinf(angle)};
#endif
  }

  Look look_;
  Float3 toward_eye_;
};

}  // namespace hilsense

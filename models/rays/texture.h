// Mipmapped textures, filtered in linear light. One source serves both processors, so the GPU's
// texture units go unused.
#pragma once

#include <algorithm>

#include "models/core/tables.h"
#include "models/core/vector.h"

namespace hilsense {

HILSENSE_HD float linear_from_srgb(float value) {
  return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}
HILSENSE_HD float srgb_from_linear(float value) {
  return value <= 0.0031308F ? 12.92F * value : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
}
HILSENSE_HD Float3 linear_from_srgb(Float3 srgb) {
  return {linear_from_srgb(srgb.x), linear_from_srgb(srgb.y), linear_from_srgb(srgb.z)};
}
HILSENSE_HD float luminance_of(Float3 light) { return dot(light, {0.2126F, 0.7152F, 0.0722F}); }

struct alignas(4) Texel {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
  std::uint8_t alpha;
};

struct MipLevel {
  Table<Texel> texels;
  std::int32_t width = 0;
  std::int32_t height = 0;
};

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

/// The first row is at v = 0.
struct TexturePoint {
  float u = 0;
  float v = 0;
};

/// The ellipse that a ray covers in a texture, as the products of its conjugate diameters.
struct Footprint {
  float uu = 0;
  float uv = 0;
  float vv = 0;
};

struct Texture {
  Table<MipLevel> levels;  // each half the size of the last, down to one texel
  Table<float> values;     // that the 256 codes of a colour stand for
  std::array<Wrap, 2> wraps{};

  HILSENSE_HD bool exists() const { return levels.size > 0; }

  HILSENSE_HD float alpha_at(TexturePoint point, Tables tables) const {
    return bilinear(point, 0, tables,
                    [](Texel texel) { return static_cast<float>(texel.alpha) / 255; });
  }

  HILSENSE_HD Float3 colour_at(TexturePoint point, int level, Tables tables) const {
    const Rows<float> value = tables[values];
    return bilinear(point, level, tables, [&](Texel texel) {
      return Float3{value[texel.red], value[texel.green], value[texel.blue]};
    });
  }

  /// Anisotropic: trilinear taps as wide as the ellipse, in a row along it.
  HILSENSE_HD Float3 mean_over(TexturePoint point, Footprint footprint, Tables tables) const {
    constexpr float most_taps = 8;
    const auto columns = static_cast<float>(tables[levels][0].width);
    const auto rows = static_cast<float>(tables[levels][0].height);
    const float a = footprint.uu * columns * columns;
    const float b = footprint.uv * columns * rows;
    const float c = footprint.vv * rows * rows;
    const float gap = sqrtf(0.25F * (a - c) * (a - c) + b * b);
    const float length = sqrtf(0.5F * (a + c) + gap);
    const float width = fmaxf(sqrtf(fmaxf(0.5F * (a + c) - gap, 1)), length / most_taps);
    const auto taps = static_cast<int>(fminf(fmaxf(ceilf(length / width - 0.1F), 1), most_taps));
    const Float3 axis =
        a > c ? Float3{0.5F * (a - c) + gap, b, 0} : Float3{b, 0.5F * (c - a) + gap, 0};
    const Float3 step =
        taps > 1 ? (length - width) / static_cast<float>(taps - 1) * unit(axis) : Float3{};
    const float depth = fminf(log2f(width), static_cast<float>(levels.size - 1));
    const float coarser = depth - floorf(depth);
    Float3 sum;
    for (int tap = 0; tap < (coarser > 0 ? 2 * taps : taps); ++tap) {
      const bool is_coarser = tap >= taps;
      const float steps =
          static_cast<float>(is_coarser ? tap - taps : tap) - 0.5F * static_cast<float>(taps - 1);
      sum += (is_coarser ? coarser : 1 - coarser) *
             colour_at({point.u + steps * step.x / columns, point.v + steps * step.y / rows},
                       static_cast<int>(depth) + (is_coarser ? 1 : 0), tables);
    }
    return 1 / static_cast<float>(taps) * sum;
  }

 private:
  /// The two texels on either side of a place, along one axis.
  struct Between {
    std::int32_t first;
    std::int32_t second;
    float share;  // of the second

    HILSENSE_HD static Between of(float place, std::int32_t size, Wrap wrap) {
      if (wrap == Wrap::repeat) place -= floorf(place);
      if (wrap == Wrap::mirror) place = fabsf(place - 2 * rintf(place / 2));
      const float centre = fminf(fmaxf(place, 0), 1) * static_cast<float>(size) - 0.5F;
      const auto first = static_cast<std::int32_t>(floorf(centre));
      const std::int32_t before_first = wrap == Wrap::repeat ? size - 1 : 0;
      return {first < 0 ? before_first : first,
              first + 1 < size ? first + 1 : size - 1 - before_first, centre - floorf(centre)};
    }
  };

  template <class Read>
  HILSENSE_HD auto bilinear(TexturePoint point, int level, Tables tables, Read read) const
      -> decltype(read(Texel{})) {
    const MipLevel& own = tables[levels][level];
    const Between x = Between::of(point.u, own.width, wraps[0]);
    const Between y = Between::of(point.v, own.height, wraps[1]);
    const auto along = [&](std::int32_t row) {
      const Texel* texels = &tables[own.texels][std::int64_t{row} * own.width];
      const auto left = read(texels[x.first]);
      return left + x.share * (read(texels[x.second]) - left);
    };
    const auto upper = along(y.first);
    return upper + y.share * (along(y.second) - upper);
  }
};

}  // namespace hilsense

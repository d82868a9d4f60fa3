// A camera whose pixel is the mean light of several paths, spread over its area and over the time
// that the shutter is open. It is a model of its own, so that the plain camera's kernel stays
// small. Left out: defocus, flare, glass, light past one bounce, and the glow of lamps in fog.
#pragma once

#include "models/camera.h"
#include "models/rays/auto_exposure.h"
#include "models/rays/lighting.h"

namespace hilsense {

struct SampledCamera : Camera {
  static constexpr bool averages_paths = true;

  /// Where in a pixel a ray passes, from its centre, and in which of the shutter's equal parts.
  struct Subsample {
    float right = 0;
    float down = 0;
    float part = 0;
  };

  Table<Subsample> subsamples;
  Lighting::Kind lighting = Lighting::Kind::flat;
  float shutter_s = 0;
  AutoExposure auto_exposure;

  /// Whether the plain camera gives the same.
  bool is_plain() const {
    return layout.rays_per_cell == 1 && shutter_ns == 0 && lighting == Lighting::Kind::flat &&
           !auto_exposure.exists();
  }

  HILSENSE_HD Aim aim(const Cell& cell, std::uint32_t ray) const {
    const Subsample sample = cell.tables[subsamples][ray];
    const Float3 direction =
        directions.size > 0
            ? between_pixels(cell, sample)
            : lens.pinhole_direction(cell.column, cell.row, sample.right, sample.down);
    if (dot(direction, direction) == 0) return {};
    // Neighbours take different moments within a part, or a few samples would show as ghosts.
    const float moment =
        subsamples.size > 1 ? uniform_from(cell.column * 0xc13fa9a9 + cell.row * 0x91e10da6) : 0.5F;
    return {{{}, direction, min_range, max_range},
            static_cast<float>(cell.row) * row_s +
                shutter_s * (sample.part + moment) / static_cast<float>(layout.rays_per_cell)};
  }

  template <class Probe>
  HILSENSE_HD Float3 radiance(std::uint32_t ray, const Aim& aim, const SurfaceHit& hit,
                              const Cell& cell, const Probe& probe) const {
    constexpr Channel channel = Channel::named("path");
    if (!aim.ray.is_live()) return {};
    const Lighting light{lighting, daylight, cell.tables[scene.lamps]};
    if (lighting == Lighting::Kind::bounce) {
      const PathDice dice{hit.exists() ? cell.words(channel, layout) : Words{}, ray};
      return light.radiance<true>(hit, spread_of(aim), dice, probe, cell.tables);
    }
    return light.radiance<false>(hit, spread_of(aim), {}, probe, cell.tables);
  }

 private:
  /// Linear, toward the neighbour on that side, or away from the other where there is none.
  HILSENSE_HD Float3 between_pixels(const Cell& cell, const Subsample& sample) const {
    const Float3* own = &cell.tables[directions][pixel_of(cell)];
    if (dot(*own, *own) == 0) return {};
    const auto change = [&](float offset, std::int64_t place, std::int64_t size,
                            std::int64_t stride) {
      const auto is_there = [&](int side) {
        return place + side >= 0 && place + side < size &&
               dot(own[side * stride], own[side * stride]) > 0;
      };
      const int side = (offset > 0 && is_there(1)) || !is_there(-1) ? 1 : -1;
      return is_there(side) ? offset * static_cast<float>(side) * (own[side * stride] - *own)
                            : Float3{};
    };
    return unit(*own + change(sample.right, cell.column, layout.columns, 1) +
                change(sample.down, cell.row, layout.rows, layout.columns));
  }
};

}  // namespace hilsense

// The light that comes back along one camera ray. At the first surface every source gets a shadow
// ray. At the second, one source is drawn in proportion to what it would give, the sky among them.
#pragma once

#include "models/core/noise.h"
#include "models/rays/brdf.h"

namespace hilsense {

/// The random numbers of one of a pixel's paths. Those of successive paths are spread evenly.
struct PathDice {
  Words pixel;
  std::uint32_t path = 0;

  /// From 0 to 1. Each dimension steps by an irrational number of its own, from the pixel's start.
  template <int Dimension>
  HILSENSE_HD float roll() const {
    constexpr std::array<std::uint32_t, 7> steps{0xc13fa9a9, 0x91e10da6, 0x6a09e667, 0xbb67ae85,
                                                 0x3c6ef372, 0xa54ff53a, 0x510e527f};
    constexpr std::uint32_t step = steps[Dimension];
    return uniform_from((pixel[Dimension % 4] << Dimension / 4 * 16) + path * step);
  }
};

struct Lighting {
  enum class Kind { flat, shadows, bounce };

  Kind kind;
  const Daylight& daylight;
  Rows<Lamp> lamps;

  /// `spread` is the ray's width at 1 m. The probe has `nearest(ray)`, `is_blocked(ray)`, and the
  /// pose of each `lamp(number)`. A path that cannot bounce keeps much less in its registers.
  template <bool Bounces, class Probe>
  HILSENSE_HD Float3 radiance(SurfaceHit hit, float spread, const PathDice& dice,
                              const Probe& probe, Tables tables) const {
    if (!hit.exists()) return daylight.background();
    const float first_distance = hit.distance;
    Float3 sum;
    Float3 weight{1, 1, 1};
    for (bool is_first = true;; is_first = false) {
      const float travelled = first_distance + (is_first ? 0 : hit.distance);
      const Look look = Look::of(hit, spread * travelled, tables);
      if (kind == Kind::flat) return daylight.through_fog(daylight.flat(look), first_distance);
      const Brdf brdf(look, -1 * hit.direction);
      const Float3 point = hit.just_outside();
      Float3 light = look.emission;
      Source sky;
      if (Bounces) {
        const Brdf::Scattered on = brdf.scatter(is_first ? dice.roll<0>() : dice.roll<4>(),
                                                is_first ? dice.roll<1>() : dice.roll<5>(),
                                                is_first ? dice.roll<2>() : dice.roll<6>());
        sky = {{point, on.direction, 0, far_away}, on.weight};
      } else {
        light += daylight.ambient * look.colour;
      }
      Draw draw{dice.roll<3>()};
      if (!is_first) draw.offer({sky.ray, per_axis_product(sky.light, daylight.sky)});
      for (std::uint32_t i = 0; i <= lamps.size; ++i) {
        Source source = i < lamps.size
                            ? from_lamp(lamps[i], probe.lamp(i), point)
                            : Source{{point, daylight.toward_sun, 0, far_away}, daylight.sun};
        source.light = per_axis_product(source.light, brdf.reflected(source.ray.direction));
        if (!is_first) {
          draw.offer(source);
          if (i < lamps.size) continue;
          source = draw.winner();
        }
        if (source.strength() > 0 && !probe.is_blocked(source.ray)) light += source.light;
      }
      sum += per_axis_product(weight, light);
      if (!Bounces || !is_first || sky.strength() <= 0) break;
      weight = sky.light;
      hit = probe.nearest(sky.ray);
      if (hit.exists()) continue;
      sum += per_axis_product(weight, daylight.sky);
      break;
    }
    return daylight.through_fog(sum, first_distance);
  }

 private:
  static constexpr float far_away = 1e9F;

  /// The light that comes along a ray, unless something blocks it.
  struct Source {
    Ray ray;
    Float3 light;

    HILSENSE_HD float strength() const { return light.x + light.y + light.z; }
  };

  /// Weighted reservoir sampling, which stretches one random number for each offer.
  struct Draw {
    float luck;
    Source held{};
    float total = 0;

    HILSENSE_HD void offer(const Source& source) {
      if (!(source.strength() > 0)) return;
      total += source.strength();
      const float share = source.strength() / total;
      if (luck <= share) held = source;
      luck = fminf(luck <= share ? luck / share : (luck - share) / (1 - share), 0.999999F);
    }
    HILSENSE_HD Source winner() const {
      return {held.ray, total > 0 ? total / held.strength() * held.light : Float3{}};
    }
  };

  HILSENSE_HD Source from_lamp(const Lamp& lamp, const Snapshot& pose, Float3 point) const {
    const float distance = fmaxf(norm(pose.position - point), 1e-6F);
    const Float3 direction = 1 / distance * (pose.position - point);
    const float within = (-dot(direction, pose.forward) - lamp.cos_of_edge) * lamp.fade_per_cosine;
    const float nearness = 1 / fmaxf(distance, lamp.radius);
    const float fog = daylight.extinction > 0 ? expf(-daylight.extinction * distance) : 1;
    return {{point, direction, 0, distance - lamp.radius},
            fminf(fmaxf(within, 0), 1) * nearness * nearness * fog * lamp.light};
  }
};

}  // namespace hilsense

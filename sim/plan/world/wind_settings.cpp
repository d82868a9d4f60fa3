#include "sim/plan/world/wind_settings.h"

#include "models/core/noise.h"

namespace hilsense {
namespace {

/// The wavenumber, times the scale, below which that share of the energy lies. Dryden's energy
/// spectrum is x^4 / (1 + x^2)^3, whose integral is plain in the angle atan(x).
double dryden_quantile(double share) {
  constexpr std::int64_t steps = 1 << 30;
  const auto angle_of = [](std::int64_t step) {
    return pi / 2 * static_cast<double>(step) / steps;
  };
  return std::tan(angle_of(partition_point(0, steps, [&](std::int64_t step) {
    const double angle = angle_of(step);
    return 12 * angle - 8 * std::sin(2 * angle) + std::sin(4 * angle) < 6 * pi * share;
  })));
}

/// Each has the same share of the energy.
std::vector<Gust> draw_gusts(Vec3 deviation, double scale, const Noise& noise) {
  constexpr int waves = 128;
  std::vector<Gust> gusts;
  Vec3 variance;
  for (int i = 0; i < waves; ++i) {
    const auto n = noise.normals<7>(Channel::named("shape"), i);
    const double turns_per_metre = dryden_quantile((i + 0.5) / waves) / (two_pi * scale);
    const Vec3 along = unit(Vec3{n[0], n[1], n[2]});
    const Vec3 across = unit(cross(along, {n[3], n[4], n[5]}));  // air is incompressible
    gusts.push_back({across, turns_per_metre * along,
                     n[6] * turns_per_metre * norm(deviation) / std::sqrt(3),
                     noise.symmetric(Channel::named("phase"), i)});
    variance += 0.5 * per_axis_product(across, across);
  }
  const Vec3 gain{deviation.x / std::sqrt(variance.x), deviation.y / std::sqrt(variance.y),
                  deviation.z / std::sqrt(variance.z)};
  for (Gust& gust : gusts) gust.amplitude = per_axis_product(gain, gust.amplitude);
  return gusts;
}

}  // namespace

Wind read_wind(Section section, std::uint64_t seed, TableBuilder& tables) {
  Wind wind;
  wind.velocity = section.vector(
      {"velocity", "The air's mean velocity, toward the east, north and up", "m/s", {-200, 200}});
  const Vec3 deviation = section.per_axis(
      {"turbulence", "Standard deviation of the gusts: east, north, up", "m/s", {0, 100}});
  const double scale = section.number(
      {"scale", "The distance over which the gusts are correlated", "m", {1e-2, 1e5}}, 50);
  section.only_with("scale", section.has("turbulence"), "'turbulence'");
  // No sensor's name has a full stop.
  const Noise noise(sensor_noise_key(seed, "world.wind"), 0);
  if (!is_zero(deviation)) wind.gusts = tables.add(draw_gusts(deviation, scale, noise));
  return wind;
}

}  // namespace hilsense

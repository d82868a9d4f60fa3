// A radar that reports detections. Each angular resolution cell casts 5 x 5 rays. Those that
// agree within the resolutions of range and speed merge into one detection, at their centre of
// power. A ray of solid angle W that meets a surface of radar reflectivity p at range r sees a
// cross-section of p cos(i) W r^2, and by the radar equation
//
//   SNR = threshold (cross-section / 1 m^2) (reference_range / r)^4
//
// With a reference range, the target fluctuates (Swerling 1): it is detected with a probability
// of exp(-threshold / (1 + SNR)). The range rate comes from both bodies' motion.
// Left out: multipath, side lobes, ambiguities and tracking. A wide target gives one detection in
// each cell that it covers.
#pragma once

#include "models/rays/contract.h"

namespace hilsense {

struct Radar {
  static constexpr std::string_view type = "radar";
  static constexpr std::string_view message = "Radar";
  static constexpr bool mounted = true;
  static constexpr bool casts_bundles = true;

  static constexpr std::uint32_t rays_across = 5;
  static constexpr std::uint32_t most_targets = 6;  // in one cell; a false alarm comes on top
  static constexpr float threshold = 20;            // 13 dB

  struct Detection {
    float range;
    float azimuth;
    float elevation;
    float range_rate;
    float cross_section;
    float snr_db;
  };

  /// Means over its rays, weighted by cross-section.
  struct Target {
    float range = 0;
    float range_rate = 0;
    Float3 direction;
    float cross_section = 0;
  };

  using Gathered = std::array<Target, most_targets>;

  CellLayout layout;
  Scene scene;
  float cell_width = 0;
  float cell_height = 0;
  float min_range = 0;
  float max_range = 0;
  float range_resolution = 0;
  float speed_resolution = 0;
  float range_deviation = 0;
  float angle_deviation = 0;
  float speed_deviation = 0;
  float reference_range = 0;  // zero: it detects everything
  float miss_probability = 0;
  float false_alarms_per_cell = 0;

  HILSENSE_HD Aim aim(const Cell& cell, std::uint32_t ray) const {
    const auto within = [](std::uint32_t step) {
      return (static_cast<float>(step) + 0.5F) / rays_across;
    };
    return {{{},
             direction_in(cell, within(ray % rays_across), within(ray / rays_across)),
             min_range,
             max_range}};
  }

  HILSENSE_HD void gather(Gathered& targets, std::uint32_t /*ray*/, const Aim& aim,
                          const SurfaceHit& hit, const Cell& /*cell*/) const {
    if (!hit.exists() || hit.distance < min_range) return;
    const float range = hit.distance;
    const Float3 direction = aim.ray.direction;
    const float solid_angle = cell_width * cell_height * sqrtf(1 - direction.z * direction.z) /
                              (rays_across * rays_across);
    const float cross_section =
        hit.material->radar_reflectivity * hit.cos_incidence * solid_angle * range * range;
    if (cross_section <= 0) return;
    for (Target& target : targets) {
      const bool is_same = fabsf(range - target.range) < range_resolution &&
                           fabsf(hit.range_rate - target.range_rate) < speed_resolution;
      if (target.cross_section > 0 && !is_same) continue;
      target.cross_section += cross_section;
      const float share = cross_section / target.cross_section;
      target.range += share * (range - target.range);
      target.range_rate += share * (hit.range_rate - target.range_rate);
      target.direction += share * (direction - target.direction);
      return;
    }
  }

  HILSENSE_HD void finish(const Gathered& targets, const Cell& cell, std::byte* records) const {
    Detection* own =
        reinterpret_cast<Detection*>(records) +
        (std::size_t{cell.row} * layout.columns + cell.column) * layout.records_per_cell;
    for (std::uint32_t i = 0; i < most_targets; ++i) own[i] = detect(targets[i], cell, i);
    own[most_targets] = false_alarm(cell);
  }

 private:
  HILSENSE_HD static Detection nothing() {
    return {std::numeric_limits<float>::quiet_NaN(), 0, 0, 0, 0, 0};
  }

  /// `across` and `up` run from 0 to 1 over the cell.
  HILSENSE_HD Float3 direction_in(const Cell& cell, float across, float up) const {
    return direction_toward(
        (static_cast<float>(cell.column) + across - static_cast<float>(layout.columns) / 2) *
            cell_width,
        (static_cast<float>(cell.row) + up - static_cast<float>(layout.rows) / 2) * cell_height);
  }

  /// The SNR of one square metre. An ideal radar reports it as if it saw that at its longest range.
  HILSENSE_HD float snr_per_square_metre(float range) const {
    const float nearness = (reference_range > 0 ? reference_range : max_range) / range;
    return threshold * nearness * nearness * nearness * nearness;
  }

  HILSENSE_HD Detection reported(const Target& target) const {
    const Float3& direction = target.direction;
    return {target.range,
            atan2f(direction.y, direction.x),
            atan2f(direction.z, hypotf(direction.x, direction.y)),
            target.range_rate,
            target.cross_section,
            10 * log10f(target.cross_section * snr_per_square_metre(target.range))};
  }

  HILSENSE_HD Detection detect(const Target& target, const Cell& cell, std::uint32_t number) const {
    constexpr Channel luck = Channel::named("detection");
    constexpr Channel errors = Channel::named("errors");
    if (target.cross_section == 0) return nothing();
    const float snr = target.cross_section * snr_per_square_metre(target.range);
    const float chance =
        (1 - miss_probability) * (reference_range > 0 ? expf(-threshold / (1 + snr)) : 1);
    if (uniform_from(cell.words(luck, layout, number)[0]) >= chance) return nothing();
    const std::array<float, 4> normals = normals_from(cell.words(errors, layout, number));
    Detection detection = reported(target);
    detection.range += range_deviation * normals[0];
    detection.azimuth += angle_deviation * normals[1];
    detection.elevation += angle_deviation * normals[2];
    detection.range_rate += speed_deviation * normals[3];
    return detection;
  }

  /// Noise that crosses the threshold, anywhere in the cell.
  HILSENSE_HD Detection false_alarm(const Cell& cell) const {
    constexpr Channel channel = Channel::named("false alarm");
    constexpr float fastest = 50;
    const Words luck = cell.words(channel, layout);
    if (uniform_from(luck[0]) >= false_alarms_per_cell) return nothing();
    const Words place = cell.words(channel, layout, 1);
    const float range = max_range - (max_range - min_range) * uniform_from(place[0]);
    const float snr = threshold - logf(1 - uniform_from(luck[1]));
    return reported({range, fastest * (2 * uniform_from(place[1]) - 1),
                     direction_in(cell, uniform_from(place[2]), uniform_from(place[3])),
                     snr / snr_per_square_metre(range)});
  }
};

}  // namespace hilsense

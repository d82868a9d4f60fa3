// A scanning lidar. A frame is one sweep; the sensor and every target are posed at each ray's own
// time, and each point is in the sensor's frame at that time. With p the reflectivity, i the angle
// of incidence and a the fog's extinction:
//
//   brightness = p cos(i) exp(-2 a r)
//   intensity  = brightness min(1, (full_intensity_range / r)^2)
//
// A return is lost where brightness / r^2 is below the sensor's threshold. Angle noise turns the
// true ray, while the point lies along the nominal one. For dual returns the beam is two rays, its
// divergence apart.
// Left out: mirrors, glass, blooming, and returns from the fog itself.
#pragma once

#include "models/rays/contract.h"
#include "models/rays/shading.h"

namespace hilsense {

struct Lidar {
  static constexpr std::string_view type = "lidar";
  static constexpr std::string_view message = "PointCloud";
  static constexpr bool mounted = true;

  enum class Output { dense, organised, range_image };

  /// One laser, when the head faces forward.
  struct alignas(16) Beam {
    Float3 direction;
    float delay_s = 0;  // after its column's time
    Float3 origin;
    std::uint32_t order = 0;  // of firing
  };

  /// The cosine and sine of a column's azimuth.
  struct alignas(8) Heading {
    float cosine = 1;
    float sine = 0;

    HILSENSE_HD Float3 turn(Float3 v) const {
      return {cosine * v.x - sine * v.y, sine * v.x + cosine * v.y, v.z};
    }
  };

  struct alignas(8) Point {
    Float3 position;
    float intensity;
    float time;
    std::uint16_t ring;
    std::uint8_t echo;
    std::uint8_t label;
  };

  struct Return {
    float range = no_return;
    float brightness = 0;
    std::uint32_t label = 0;
  };

  struct Gathered {
    Return first;
    Return last;
  };

  CellLayout layout;
  Scene scene;
  Output output = Output::dense;
  Table<Beam> beams;        // by ring, lowest first
  Table<Heading> headings;  // empty for a non-repeating pattern
  float lowest = 0;         // of a non-repeating pattern
  float band = 0;           // the elevations that each of its lasers covers
  float min_range = 0;
  float max_range = 0;
  float range_deviation = 0;
  float angle_deviation = 0;
  float range_step = 0;
  float dropout = 0;
  float extinction = 0;
  float threshold = 0;
  float full_intensity_range = 0;
  float divergence = 0;
  float least_separation = 0;

  HILSENSE_HD Aim aim(const Cell& cell, std::uint32_t ray) const {
    constexpr Channel channel = Channel::named("angle");
    Aim aim = nominal(cell);
    float across = layout.rays_per_cell == 1 ? 0 : (static_cast<float>(ray) - 0.5F) * divergence;
    float upward = 0;
    if (angle_deviation > 0) {
      const std::array<float, 4> normals = normals_from(cell.words(channel, layout));
      across += angle_deviation * normals[0];
      upward = angle_deviation * normals[1];
    }
    if (across == 0 && upward == 0) return aim;
    Float3& direction = aim.ray.direction;
    const Float3 left = unit(Float3{-direction.y, direction.x + 1e-12F, 0});
    direction = unit(direction + across * left + upward * cross(direction, left));
    return aim;
  }

  HILSENSE_HD void gather(Gathered& gathered, std::uint32_t /*ray*/, const Aim& /*aim*/,
                          const SurfaceHit& hit, const Cell& cell) const {
    constexpr float fog_cut_off = 0.05F;  // the contrast that defines visibility
    if (!hit.exists() || hit.distance < min_range) return;
    const float range = hit.distance;
    const float transmission = extinction > 0 ? expf(-2 * extinction * range) : 1;
    const Return found{range, reflectivity_at(hit, cell.tables) * hit.cos_incidence * transmission,
                       hit.material->label};
    if (threshold > 0 ? found.brightness < threshold * range * range : transmission < fog_cut_off)
      return;
    const bool is_first = range < gathered.first.range;
    gathered = {is_first ? found : gathered.first, is_first ? gathered.first : found};
  }

  HILSENSE_HD void finish(Gathered gathered, const Cell& cell, std::byte* records) const {
    constexpr Channel channel = Channel::named("range");
    if (gathered.last.range - gathered.first.range < least_separation) {
      gathered = {{(gathered.first.range + gathered.last.range) / 2, gathered.first.brightness,
                   gathered.first.label},
                  {}};
    }
    if (gathered.first.range < no_return && (range_deviation > 0 || dropout > 0)) {
      const Words words = cell.words(channel, layout);
      const auto normals = normal_pair(words[0], words[1]);
      gathered.first.range += range_deviation * normals[0];
      gathered.last.range += range_deviation * normals[1];
      if (uniform_from(words[2]) < dropout) gathered = {};
    }
    const Aim aim = nominal(cell);
    write(gathered.first, 0, aim, cell, records);
    if (layout.records_per_cell > 1) write(gathered.last, 1, aim, cell, records);
  }

 private:
  HILSENSE_HD Aim nominal(const Cell& cell) const {
    const Beam beam = cell.tables[beams][cell.row];
    const float time_s = static_cast<float>(cell.column) * layout.column_s + beam.delay_s;
    if (headings.size == 0) return {{{}, wandering_direction(cell), min_range, max_range}, time_s};
    const Heading heading = cell.tables[headings][cell.column];
    return {{heading.turn(beam.origin), heading.turn(beam.direction), min_range, max_range},
            time_s};
  }

  /// Each laser spins, and nods over its band, at rates whose ratio is irrational.
  HILSENSE_HD Float3 wandering_direction(const Cell& cell) const {
    constexpr double turns_per_column = 0.01 * (std::numbers::phi - 1);
    constexpr double nods_per_column = 0.001 * std::numbers::sqrt2;
    const auto step = static_cast<double>(cell.sample * layout.columns + cell.column);
    const double nod = std::abs(2 * part_turn(step * nods_per_column) - 1);
    return direction_toward(static_cast<float>(two_pi * part_turn(step * turns_per_column)),
                            lowest + band * static_cast<float>(cell.row + nod));
  }

  HILSENSE_HD void write(const Return& found, std::uint32_t echo, const Aim& aim, const Cell& cell,
                         std::byte* records) const {
    const bool exists = found.range < no_return && found.range > 0;
    const float steps = range_step > 0 ? rintf(found.range / range_step) : 0;
    const std::size_t place =
        output == Output::dense
            ? std::size_t{cell.column} * layout.rows + cell.tables[beams][cell.row].order
            : std::size_t{cell.row} * layout.columns + cell.column;
    const std::size_t index = place * layout.records_per_cell + echo;
    if (output == Output::range_image) {
      reinterpret_cast<std::uint16_t*>(records)[index] =
          exists ? static_cast<std::uint16_t>(fminf(steps, 65535)) : 0;
      return;
    }
    const float range = !exists          ? std::numeric_limits<float>::quiet_NaN()
                        : range_step > 0 ? steps * range_step
                                         : found.range;
    const float nearness = fminf(1, full_intensity_range / range);
    reinterpret_cast<Point*>(records)[index] = {aim.ray.origin + range * aim.ray.direction,
                                                exists ? found.brightness * nearness * nearness : 0,
                                                aim.time_s,
                                                static_cast<std::uint16_t>(cell.row),
                                                static_cast<std::uint8_t>(echo),
                                                static_cast<std::uint8_t>(found.label)};
  }
};

}  // namespace hilsense

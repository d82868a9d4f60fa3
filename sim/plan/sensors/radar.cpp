#include "models/radar.h"

#include "sim/plan/sensors/frame_format.h"
#include "sim/plan/sensors/ray_settings.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {
namespace {

/// An odd number, so that one cell looks straight ahead.
std::uint32_t cells_across(double fov, double resolution) {
  return static_cast<std::uint32_t>(fov / resolution + 1e-6) | 1U;
}

}  // namespace

template <>
Radar read_model<Radar>(Section& sensor, const Setup& setup) {
  constexpr double degree = radians_per_degree;
  constexpr Range angles{1e-3, two_pi};
  Radar radar;
  radar.scene = setup.world.scene();
  const double fov =
      sensor.number({"fov", "Full horizontal field of view", "rad", angles}, 150 * degree);
  const double vertical_fov = sensor.number(
      {"vertical_fov", "Full vertical field of view", "rad", {1e-3, pi}}, 10 * degree);
  const double resolution = sensor.number(
      {"azimuth_resolution", "Width of a resolution cell", "rad", angles}, 2 * degree);
  const double vertical_resolution =
      sensor
          .optional_number({"elevation_resolution",
                            "Height of a resolution cell; if absent, the whole of `vertical_fov`",
                            "rad", angles})
          .value_or(vertical_fov);
  radar.layout = {.rows = cells_across(vertical_fov, vertical_resolution),
                  .columns = cells_across(fov, resolution),
                  .tile_columns = 1,
                  .rays_per_cell = Radar::rays_across * Radar::rays_across,
                  .records_per_cell = Radar::most_targets + 1,
                  .record_bytes = sizeof(Radar::Detection),
                  .is_compacted = true};
  radar.cell_width = static_cast<float>(fov / radar.layout.columns);
  radar.cell_height = static_cast<float>(vertical_fov / radar.layout.rows);
  read_reach(sensor, radar, 200);
  setup.figures = {radar.min_range, radar.max_range, {}, {}};
  radar.range_resolution =
      read_float(sensor,
                 {"range_resolution", "Hits in one cell merge if their ranges agree within this",
                  "m", positive},
                 1);
  radar.speed_resolution =
      read_float(sensor,
                 {"speed_resolution", "Hits merge only if their range rates also agree within this",
                  "m/s", positive},
                 0.5);
  radar.range_deviation =
      read_float(sensor, {"range_noise", "Standard deviation of the range", "m", {0, 1e3}}, 0);
  radar.angle_deviation = read_float(
      sensor,
      {"angle_noise", "Standard deviation of the azimuth and of the elevation", "rad", {0, 1}}, 0);
  radar.speed_deviation = read_float(
      sensor, {"speed_noise", "Standard deviation of the range rate", "m/s", {0, 1e3}}, 0);
  radar.reference_range =
      read_optional_float(sensor, {"reference_range",
                                   "Range at which a 1 m^2 target has an SNR of 13 dB, the "
                                   "detection threshold; if absent, everything is detected",
                                   "m",
                                   {0, 1e6, true}});
  radar.miss_probability =
      read_float(sensor, {"dropout", "Probability that a detection is missed", "", {0, 1}}, 0);
  const double cells = 1.0 * radar.layout.rows * radar.layout.columns;
  const double false_alarms =
      sensor.number({"false_alarms", "Mean number of false alarms per frame", "", non_negative}, 0);
  if (false_alarms > cells)
    sensor.error("false_alarms", "there cannot be more than one in each cell");
  radar.false_alarms_per_cell = static_cast<float>(false_alarms / cells);
  return radar;
}

template <>
FrameFormat format_of(const Radar& /*radar*/, Tables /*tables*/) {
  FrameFormat format;
  const auto add = [&](const char* name, const char* unit, std::size_t offset) {
    format.arrays.push_back({name, unit, ArrayLayout::Number::float32, 1, offset, sizeof(float)});
  };
  add("range", "m", offsetof(Radar::Detection, range));
  add("azimuth", "rad", offsetof(Radar::Detection, azimuth));
  add("elevation", "rad", offsetof(Radar::Detection, elevation));
  add("range_rate", "m/s", offsetof(Radar::Detection, range_rate));
  add("cross_section", "m^2", offsetof(Radar::Detection, cross_section));
  add("snr", "dB", offsetof(Radar::Detection, snr_db));
  return format;
}

}  // namespace hilsense

#include "models/range.h"

#include "sim/plan/sensors/error_terms.h"
#include "sim/plan/sensors/ray_settings.h"

namespace hilsense {
namespace {

std::vector<Float3> directions_in_cone(double full_angle) {
  constexpr int rings = 4;
  std::vector<Float3> directions{{1, 0, 0}};
  for (int ring = 1; ring <= rings && full_angle > 0; ++ring) {
    const double off_axis = full_angle / 2 * ring / rings;
    for (int i = 0; i < 6 * ring; ++i) {
      const double around = two_pi * i / (6 * ring);
      directions.push_back(narrowed({std::cos(off_axis), std::sin(off_axis) * std::cos(around),
                                     std::sin(off_axis) * std::sin(around)}));
    }
  }
  return directions;
}

}  // namespace

template <>
RangeFinder read_model<RangeFinder>(Section& sensor, const Setup& setup) {
  RangeFinder finder;
  finder.beam.scene = setup.world.scene();
  const double full_angle =
      sensor.number({"fov", "Full angle of the cone; zero for a single beam", "rad", {0, pi}}, 0);
  finder.beam.directions = setup.tables.add(directions_in_cone(full_angle));
  read_reach(sensor, finder.beam, 100);
  setup.figures = {finder.beam.min_range, finder.beam.max_range, full_angle, {}};
  finder.errors = read_error_terms<1>(sensor, {"range", "m"}, setup);
  finder.errors.converter = {
      0, HUGE_VAL,
      sensor.optional_number({"resolution", "Quantisation step of the range", "m", positive})
          .value_or(0)};
  finder.temperature = read_temperature(sensor);
  check_temperature_has_effect(sensor, {sensor});
  return finder;
}

}  // namespace hilsense

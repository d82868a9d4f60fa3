#include "models/gnss.h"

#include "sim/plan/sensors/error_terms.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {
namespace {

void read_second_antenna(Section antenna, const Setup& setup, Gnss& gnss) {
  constexpr std::size_t heading_array = 9;
  gnss.baseline = antenna.vector(
      {"position", "Its position from the first antenna, in the sensor's frame", "m", {-1e3, 1e3}});
  gnss.baseline_deviation = antenna.number(
      {"noise", "Standard deviation of the measured baseline on each axis", "m", {0, 1e3}}, 0);
  if (!antenna.given()) return;
  antenna.require("position");
  if (antenna.has("position") && norm(gnss.baseline) < 0.01)
    antenna.error("position", "it must be at least 1 cm from the first antenna");
  setup.figures.baseline = gnss.baseline;
  setup.readings.push_back(
      {"heading", "rad", {.form = Access::Form::floats, .axes = 1}, heading_array});
}

}  // namespace

template <>
Gnss read_model<Gnss>(Section& sensor, const Setup& setup) {
  constexpr std::int64_t first_fix_type = 3;
  Gnss gnss;
  gnss.earth = setup.world.earth();
  const Table<Earth> earth = setup.tables.add(std::vector{gnss.earth});
  setup.readings = {
      {"position", "m", {.form = Access::Form::position, .axes = 3, .earth = earth}},
      {"velocity", "m/s", {.form = Access::Form::velocity, .axes = 3, .earth = earth}}};
  Section position = sensor.child({"position", "Position errors: east, north, up"});
  gnss.position_errors = read_noise_terms<3>(position, {"position", "m"}, setup);
  Section velocity = sensor.child({"velocity", "Velocity errors: east, north, up"});
  gnss.velocity_errors = read_noise_terms<3>(velocity, {"velocity", "m/s"}, setup);
  gnss.fix_type = first_fix_type + static_cast<std::int64_t>(
                                       *sensor.choice({"fix", "The fix type to report"},
                                                      {"3d", "dgps", "rtk_float", "rtk_fixed"}, 0));
  gnss.satellites = static_cast<std::int64_t>(
      sensor.whole_number({"satellites", "The number of satellites to report", "", {4, 200}}, 12));
  gnss.first_fix_ns = sensor.duration_ns(
      {"time_to_first_fix", "The receiver reports no fix before this time", "s", {0, 1e6}}, 0);
  read_second_antenna(sensor.child({"second_antenna", "A second antenna, which gives a heading"}),
                      setup, gnss);
  gnss.reports_bias = read_true_bias(sensor);
  return gnss;
}

}  // namespace hilsense

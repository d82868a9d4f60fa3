#include "sim/plan/sensors/error_terms.h"
#include "sim/plan/sensors/field_lister.h"
#include "sim/plan/sensors/satellite_settings.h"

namespace hilsense {
namespace {

void read_second_antenna(Section antenna, const Setup& setup, Gnss& gnss) {
  gnss.baseline = antenna.vector(
      {"position", "Its position from the first antenna, in the sensor's frame", "m", {-1e3, 1e3}});
  gnss.baseline_deviation = antenna.number(
      {"noise", "Standard deviation of the measured baseline on each axis", "m", {0, 1e3}}, 0);
  if (!antenna.given()) return;
  antenna.require("position");
  if (antenna.has("position") && norm(gnss.baseline) < 0.01)
    antenna.error("position", "it must be at least 1 cm from the first antenna");
  setup.figures.baseline = gnss.baseline;
}

std::vector<Reading> gnss_readings(const SatelliteGnss& gnss, TableBuilder& tables) {
  Access access{
      .axes = 3, .earth = tables.add(std::vector{gnss.receiver.earth}), .satellites = gnss.arrays};
  std::vector<Reading> readings{{"position", "m", access}, {"velocity", "m/s", access}};
  readings[0].access.form = Access::Form::position;
  readings[1].access.form = Access::Form::velocity;
  FieldLister lister;
  if (gnss.arrays == SatelliteArrays::none) {
    gnss.receiver.fields({}, lister);
  } else {
    gnss.fields({}, lister);
  }
  for (const Reading& reading : readings_of(lister.arrays)) {
    if (reading.name == "heading") readings.push_back(reading);
  }
  return readings;
}

}  // namespace

template <>
SatelliteGnss read_model<SatelliteGnss>(Section& sensor, const Setup& setup) {
  constexpr std::int64_t first_fix_type = 3;
  SatelliteGnss model;
  Gnss& gnss = model.receiver;
  gnss.earth = setup.world.earth();
  Section position = sensor.child({"position", "Position errors: east, north, up"});
  gnss.position_errors = read_noise_terms<3>(position, {"position", "m"}, setup);
  Section velocity = sensor.child({"velocity", "Velocity errors: east, north, up"});
  gnss.velocity_errors = read_noise_terms<3>(velocity, {"velocity", "m/s"}, setup);
  gnss.fix_type = first_fix_type + static_cast<std::int64_t>(
                                       *sensor.choice({"fix", "The fix type to report"},
                                                      {"3d", "dgps", "rtk_float", "rtk_fixed"}, 0));
  gnss.satellites = static_cast<std::int64_t>(sensor.whole_number(
      {"satellites", "The number of satellites to report, without `constellations`", "", {4, 200}},
      12));
  gnss.first_fix_ns = sensor.duration_ns(
      {"time_to_first_fix", "The receiver reports no fix before this time", "s", {0, 1e6}}, 0);
  read_second_antenna(sensor.child({"second_antenna", "A second antenna, which gives a heading"}),
                      setup, gnss);
  gnss.reports_bias = read_true_bias(sensor);
  read_satellites(sensor, setup, model);
  setup.readings = gnss_readings(model, setup.tables);
  return model;
}

}  // namespace hilsense

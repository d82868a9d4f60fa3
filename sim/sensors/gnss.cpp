#include "models/gnss.h"

#include "sim/sensors/error_terms.h"
#include "sim/sensors/setup.h"

namespace hilsense {

template <>
Gnss read_model<Gnss>(Section& sensor, const Setup& setup) {
  constexpr std::int64_t first_fix_type = 3;
  Gnss gnss;
  gnss.earth = setup.world.earth();
  Section position = sensor.child({"position", "Errors of position: east, north, up"});
  gnss.position_errors = read_noise_terms<3>(position, {"position", "m"}, setup);
  Section velocity = sensor.child({"velocity", "Errors of velocity: east, north, up"});
  gnss.velocity_errors = read_noise_terms<3>(velocity, {"velocity", "m/s"}, setup);
  gnss.fix_type = first_fix_type + static_cast<std::int64_t>(
                                       *sensor.choice({"fix", "The kind of fix to report"},
                                                      {"3d", "dgps", "rtk_float", "rtk_fixed"}, 0));
  gnss.satellites = static_cast<std::int64_t>(
      sensor.whole_number({"satellites", "How many to report", "", {4, 200}}, 12));
  gnss.first_fix_ns =
      sensor.duration_ns({"time_to_first_fix", "There is no fix before this", "s", {0, 1e6}}, 0);
  gnss.reports_bias = read_true_bias(sensor);
  return gnss;
}

}  // namespace hilsense

#include "models/optical_flow.h"

#include "sim/plan/sensors/error_terms.h"
#include "sim/plan/sensors/ray_settings.h"

namespace hilsense {

template <>
OpticalFlow read_model<OpticalFlow>(Section& sensor, const Setup& setup) {
  OpticalFlow camera;
  camera.beam.scene = setup.world.scene();
  camera.beam.directions = setup.tables.add(std::vector<Float3>{{1, 0, 0}});
  read_reach(sensor, camera.beam, 100);
  setup.figures = {camera.beam.min_range, camera.beam.max_range, {}, {}};
  camera.max_rate =
      sensor
          .optional_number({"max_rate", "The fastest flow that it can follow; if absent, any",
                            "rad/s", positive})
          .value_or(Range::unbounded);
  camera.errors = read_error_terms<2>(sensor, {"flow", "rad/s"}, setup);
  camera.temperature = read_temperature(sensor);
  check_temperature_has_effect(sensor, {sensor});
  return camera;
}

}  // namespace hilsense

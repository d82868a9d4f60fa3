#include "models/encoder.h"

#include "sim/plan/sensors/setup.h"

namespace hilsense {

template <>
Encoder read_model<Encoder>(Section& sensor, const Setup& setup) {
  const double radius =
      sensor.number({"wheel_radius", "The wheel's nominal radius", "m", {1e-4, 100}}, 0.1);
  const double counts_per_turn = sensor.number(
      {"counts_per_turn",
       "Counts per revolution of the wheel, after any gearing and quadrature decoding",
       "",
       {0, 1e10, true}},
      1024);
  const double radius_error = sensor.number(
      {"radius_error", "Relative radius error: true radius / nominal radius - 1", "", {-0.5, 0.5}},
      0);
  Encoder encoder{
      counts_per_turn / (two_pi * radius * (1 + radius_error)),
      sensor.number({"slip", "Slip ratio: distance rolled / distance travelled - 1", "", {-1, 10}},
                    0),
      sensor.number({"slip_noise",
                     "Random slip; its standard deviation after a distance d is this x sqrt(d)",
                     "m/sqrt(m)",
                     {0, 10}},
                    0),
      static_cast<int>(
          sensor.whole_number({"counter_bits",
                               "Width of the counter, which wraps around as a signed integer",
                               "",
                               {2, 64}},
                              64))};
  // The speed is the one that a user works out, from the nominal radius.
  const Access speed{.form = Access::Form::rate, .step = counts_per_turn / (two_pi * radius)};
  setup.readings = {{"counts", "", {Access::Form::counts}},
                    {"speed", "m/s", speed, 0, encoder.counter_bits}};
  if (setup.platform != nullptr) setup.platform->has_odometer = true;
  return encoder;
}

}  // namespace hilsense

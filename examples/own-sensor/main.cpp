// All of the hilsense program, with one more sensor type.
#include <numbers>

#include <hilsense/simulator.h>

#include "thermocouple.h"

namespace {

Thermocouple read_thermocouple(hilsense::Settings& settings) {
  Thermocouple model;
  // Key, help, unit, default, lowest and highest.
  model.gas_at_origin_k = settings.number("gas", "The gas's temperature at the origin",
                                          hilsense::absolute("K"), 298.15, 0, 3000);
  model.gradient_k_per_m = settings.vector("gradient", "Its rise: east, north, up", "K/m");
  model.burner_k = settings.variable("burner", "A variable that heats the gas further",
                                     hilsense::difference("K"));
  model.cold_junction_k = settings.number("cold_junction", "The temperature of the terminals",
                                          hilsense::absolute("K"), 298.15, 200, 400);
  model.volts_per_k =
      settings.number("sensitivity", "The Seebeck coefficient", "V/K", 41e-6, 1e-7, 1e-3);
  const double time_constant_s = settings.number(
      "time_constant", "How long it takes to cover 63% of a step", "s", 1, 1e-6, 1e4);
  model.lag =
      hilsense::LowPass::sampled(1 / (2 * std::numbers::pi * time_constant_s), settings.rate_hz());
  model.errors = settings.errors<1>("voltage", "V");
  return model;
}

}  // namespace

int main(int count, char** words) {
  hilsense::add_model(read_thermocouple);
  return hilsense::run_command_line(count, words);
}

#include "models/analog.h"

#include <algorithm>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/units.h"
#include "sim/plan/sensors/error_terms.h"
#include "sim/plan/sensors/filtering.h"
#include "sim/plan/sensors/setup.h"
#include "sim/plan/sensors/signal.h"

namespace hilsense {
namespace {

std::string read_unit(Section& sensor) {
  constexpr std::size_t longest = 20;  // leaves room for "/sqrt(Hz)" in the settings' units
  std::string unit = "V";
  sensor.custom({"unit",
                 "SI unit of the values and of the settings below; or `degC`, whose values are "
                 "published in K"},
                unit, [&](const Node& node) {
                  const auto scale = unit_scale(node.scalar);
                  if (!scale || node.scalar.size() > longest)
                    throw InputError(in_quotes(node.scalar) + " is not a known unit");
                  if (*scale != 1) {
                    throw InputError(
                        "values are published in SI, such as V, m/s^2, Pa or K; the other settings "
                        "may still use " +
                        in_quotes(node.scalar));
                  }
                  return unit = trimmed(node.scalar);
                });
  return unit;
}

}  // namespace

template <>
Analog read_model<Analog>(Section& sensor, const Setup& setup) {
  Analog analog;
  const std::string unit = read_unit(sensor);
  analog.zero = static_cast<double>(try_conversion(unit, "K").value_or(Conversion{}).offset);
  std::ranges::copy(analog.zero == 0 ? unit : "K", analog.unit.begin());
  // Faults act on the channel's own scale, as its scale error does.
  setup.readings = {{"values", unit, {.zero = analog.zero}}};
  analog.errors = read_error_terms<1>(sensor, {"values", unit}, setup);

  const Signal signal = read_signal(sensor, unit, analog.errors.bandwidth, setup);
  analog.waveforms = setup.tables.add(signal.waveforms);
  analog.rotating = setup.tables.add(signal.rotating);
  analog.recordings = setup.tables.add(signal.recordings);
  analog.variables = setup.tables.add(signal.variables);
  analog.noises = setup.tables.add(signal.noises);
  analog.fault_target = setup.fault_target;
  analog.shaping = noise_shaping(analog.errors.bandwidth, setup.rate_hz);
  analog.white_deviation = signal.white_density * std::sqrt(setup.rate_hz);
  analog.pink = PinkNoise::sampled(signal.pink_density, setup.rate_hz);
  analog.gain_deviation = sensor.number(
      {"gain_spread", "Standard deviation of the channels' gains around 1", "", {0, 1}}, 0);
  analog.widest_shift_turns =
      sensor.number(
          {"phase_spread",
           "Largest random phase shift, plus or minus, of each channel's periodic components",
           "rad",
           {0, two_pi}},
          0) /
      two_pi;
  sensor.only_with("gain_spread", sensor.has("signal"), "'signal'");
  sensor.only_with("phase_spread", signal.is_periodic, "a periodic part in 'signal'");

  analog.temperature = read_temperature(sensor);
  check_temperature_has_effect(sensor, {sensor});
  Section adc = sensor.child({"adc", "The analog-to-digital converter"});
  analog.errors.converter = read_converter(adc, unit);
  return analog;
}

}  // namespace hilsense

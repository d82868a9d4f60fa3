#include "sim/plan/sensors/error_terms.h"

#include <algorithm>
#include <cmath>

namespace hilsense {
namespace {

std::string per(const std::string& unit, const std::string& divisor) {
  return (unit.empty() ? "1" : unit) + "/" + divisor;
}

}  // namespace

template <int Axes>
ErrorChain<Axes> read_noise_terms(Section& section, const Measurand& measurand,
                                  const Setup& setup) {
  const std::string& unit = measurand.unit;
  const double root_rate = std::sqrt(setup.rate_hz);
  const auto read = [&](const Setting& setting) { return section.per_axis(setting, Axes); };
  const auto density = read(
      {"noise_density", "White noise density; a sample's standard deviation is this x sqrt(rate)",
       per(unit, "sqrt(Hz)"), non_negative});
  const auto deviation = read({"noise",
                               "White noise as a sample's standard deviation at any rate, as an "
                               "alternative to `noise_density`",
                               difference(unit), non_negative});
  const bool is_density = section.prefers("noise_density", "noise");
  const auto bias = read({"bias", "Constant bias", difference(unit)});
  const auto turn_on =
      read({"turn_on_bias", "Standard deviation of a constant bias that is drawn once per instance",
            difference(unit), non_negative});
  const auto walk = read({"random_walk",
                          "Bias random walk; its standard deviation after time t is this x sqrt(t)",
                          per(unit, "sqrt(s)"), non_negative});
  const auto markov =
      read({"markov_bias", "Steady-state standard deviation of a first-order Gauss-Markov bias",
            difference(unit), non_negative});
  const double correlation_time_s =
      section
          .optional_number(
              {"correlation_time", "Correlation time of the Gauss-Markov bias", "s", positive})
          .value_or(1);
  section.only_with("markov_bias", section.has("correlation_time"), "'correlation_time'");
  section.only_with("correlation_time", section.has("markov_bias"), "'markov_bias'");

  ErrorChain<Axes> chain;
  for (int i = 0; i < Axes; ++i) {
    const double white = is_density ? density[i] * root_rate : deviation[i];
    chain.axes[i] = {.white_deviation = white,
                     .bias = bias[i],
                     .turn_on_deviation = turn_on[i],
                     .walk_per_sample = walk[i] / root_rate,
                     .markov = GaussMarkov::sampled(markov[i], correlation_time_s, setup.rate_hz)};
    chain.has_white |= white > 0;
    chain.has_drift |= turn_on[i] > 0 || walk[i] > 0 || markov[i] > 0;
    setup.noise[measurand.name].push_back(
        {white / root_rate, walk[i], markov[i], correlation_time_s});
  }
  chain.white_channel = Channel::named(measurand.name + ".white");
  chain.drift_channel = Channel::named(measurand.name + ".drift");
  return chain;
}

template <int Axes>
ErrorChain<Axes> read_error_terms(Section& section, const Measurand& measurand,
                                  const Setup& setup) {
  ErrorChain<Axes> chain = read_noise_terms<Axes>(section, measurand, setup);
  const auto read = [&](const Setting& setting, double AxisErrors::*term) {
    const std::vector<double> values = section.per_axis(setting, Axes);
    for (int i = 0; i < Axes; ++i) chain.axes[i].*term = values[i];
  };
  read({"scale_error", "Scale factor error: the gain minus one", "", {-1, 1}},
       &AxisErrors::scale_error);
  read({"bias_per_kelvin", "Additional bias per kelvin above 25 C", per(measurand.unit, "K")},
       &AxisErrors::bias_per_kelvin);
  read({"scale_per_kelvin", "Additional scale factor error per kelvin above 25 C", "1/K", {-1, 1}},
       &AxisErrors::scale_per_kelvin);
  const auto bandwidth_hz = section.optional_number(
      {"bandwidth", "Cutoff frequency of a first-order low-pass filter on the true signal", "Hz",
       positive});
  // Beyond these limits nothing changes, except that the filter's formulas overflow.
  if (bandwidth_hz)
    chain.bandwidth = LowPass::sampled(std::clamp(*bandwidth_hz, 1e-12, 1e18), setup.rate_hz);
  return chain;
}

template ErrorChain<3> read_noise_terms(Section&, const Measurand&, const Setup&);
template ErrorChain<1> read_error_terms(Section&, const Measurand&, const Setup&);
template ErrorChain<2> read_error_terms(Section&, const Measurand&, const Setup&);
template ErrorChain<3> read_error_terms(Section&, const Measurand&, const Setup&);

Converter read_converter(Section& section, const std::string& unit) {
  std::optional<double> range;
  std::optional<double> lowest;
  const Setting setting{"range",
                        "Full-scale range; the output saturates at plus and minus this, or at a "
                        "pair such as [0 V, 5 V]",
                        absolute(unit), positive};
  if (!section.has("range") || section.find("range")->kind != Node::Kind::list) {
    range = section.optional_number(setting);
  } else if (const std::vector<double> ends =
                 section.numbers({setting.key, setting.help, setting.unit});
             ends.size() == 2 && ends[0] < ends[1]) {
    lowest = ends[0];
    range = ends[1];
  } else if (!ends.empty()) {
    section.error("range", "expected one value, or the lowest and then the highest");
  }
  const auto bits = section.whole_number(
      {"bits", "Quantisation: divides the full range into 2^bits steps", "", {1, 32}}, 0);
  const auto step = section.optional_number(
      {"resolution", "Quantisation step, as an alternative to `bits`", difference(unit), positive});
  section.only_with("bits", section.has("range"), "'range'");
  const bool has_bits = section.prefers("bits", "resolution") && bits > 0 && range;
  if (has_bits && !lowest) return Converter::with_bits(static_cast<int>(bits), *range);
  Converter converter;
  if (range) converter = {lowest.value_or(-*range), *range};
  if (lowest) converter.origin = *lowest;
  converter.step =
      has_bits ? std::ldexp(*range - converter.lowest, -static_cast<int>(bits)) : step.value_or(0);
  if (has_bits) converter.highest -= converter.step;
  return converter;
}

Temperature read_temperature(Section& sensor, const std::string& if_absent) {
  // The lower limit also catches a bare 25 that was meant as degrees Celsius.
  constexpr Range kelvins{150, 1000};
  const std::string help =
      "The sensor's temperature (" + if_absent + " if absent): a constant or a warm-up curve";
  if (sensor.has_scalar("temperature")) {
    const double kelvin =
        sensor.number({"temperature", help, absolute("K"), kelvins}, Temperature::reference_k);
    return {kelvin, kelvin};
  }
  Section warm_up = sensor.child({"temperature", help});
  if (!warm_up.given() && !warm_up.documenting()) return {};
  return {warm_up.required_number({"start", "Temperature at time zero", absolute("K"), kelvins}),
          warm_up.required_number({"end", "Final temperature", absolute("K"), kelvins}),
          warm_up.required_number(
              {"time_constant", "Time constant of the exponential warm-up", "s", positive})};
}

void check_temperature_has_effect(Section& sensor, const std::vector<Section>& chains) {
  const auto has_terms = [](const Section& chain) {
    return chain.has("bias_per_kelvin") || chain.has("scale_per_kelvin");
  };
  sensor.only_with("temperature", std::ranges::any_of(chains, has_terms),
                   "'bias_per_kelvin' or 'scale_per_kelvin'");
}

bool read_true_bias(Section& sensor) {
  return sensor.flag({"true_bias", "Also publish each sample's true bias"}, false);
}

}  // namespace hilsense

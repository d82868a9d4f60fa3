// A thermocouple that is carried through a gas, such as along an oven:
//
//   gas = gas_at_origin + gradient . position + burner
//   time_constant x d(junction)/dt = gas - junction
//   voltage = errors(sensitivity x (junction - cold_junction))
//
// Left out: radiation, conduction along the wires, and the curve of a real alloy.
#pragma once

#include <array>
#include <string_view>

#include <hilsense/model.h>

struct Thermocouple {
  static constexpr std::string_view type = "thermocouple";
  static constexpr std::string_view message = "Thermocouple";
  static constexpr bool mounted = true;

  /// What each instance remembers from one sample to the next.
  struct State {
    hilsense::LowPass::State junction;
    hilsense::ErrorChain<1>::State errors;
  };

  struct Sample {
    std::array<float, 1> voltage;
    std::array<float, 1> temperature;
  };

  double gas_at_origin_k = 0;
  hilsense::Vec3 gradient_k_per_m;
  hilsense::VariableReader burner_k;
  double cold_junction_k = 0;  // also where the hot junction starts
  double volts_per_k = 0;
  hilsense::LowPass lag;
  hilsense::ErrorChain<1> errors;

  HILSENSE_HD static State init(const hilsense::Noise& /*noise*/) { return {}; }

  HILSENSE_HD void advance(State& state, const hilsense::Context& context,
                           const hilsense::Noise& noise) const {
    const double gas_k =
        gas_at_origin_k + dot(gradient_k_per_m, context.motion().position) + burner_k.at(context);
    state.junction = context.sample == 0
                         ? hilsense::LowPass::State{.input = gas_k, .lag = gas_k - cold_junction_k}
                         : lag.next(state.junction, gas_k);
    const double volts = volts_per_k * (state.junction.output() - cold_junction_k);
    errors.advance(state.errors, {volts}, context.sample, noise);
  }

  HILSENSE_HD Sample measure(const State& state, const hilsense::Context& context,
                             const hilsense::Noise& noise) const {
    const auto voltage = errors.measure(state.errors, cold_junction_k, context.sample, noise);
    return {voltage, {static_cast<float>(cold_junction_k + voltage[0] / volts_per_k)}};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("voltage", "V", sample.voltage);
    field("temperature", "K", sample.temperature);
  }
};

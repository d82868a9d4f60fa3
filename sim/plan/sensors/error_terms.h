// The settings of the shared error chain.
#pragma once

#include <string>
#include <vector>

#include "models/core/error_chain.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {

/// The quantity that a chain measures.
struct Measurand {
  std::string name;  // keeps its noise apart from that of the sensor's other chains
  std::string unit;
};

/// White noise and the biases.
template <int Axes>
ErrorChain<Axes> read_noise_terms(Section& section, const Measurand& measurand, const Setup& setup);

/// Those, with scale, temperature coefficients and bandwidth: everything but the converter.
template <int Axes>
ErrorChain<Axes> read_error_terms(Section& section, const Measurand& measurand, const Setup& setup);

/// `range`, with `bits` or `resolution`.
Converter read_converter(Section& section, const std::string& unit);

/// The sensor's `temperature`.
Temperature read_temperature(Section& sensor, const std::string& if_absent = "25 degC");

/// `chains` are the sections that `read_error_terms` read.
void check_temperature_has_effect(Section& sensor, const std::vector<Section>& chains);

bool read_true_bias(Section& sensor);

}  // namespace hilsense

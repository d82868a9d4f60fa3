// The settings of the shared error chain.
#pragma once

#include <string>

#include "models/core/error_chain.h"
#include "sim/config/section.h"

namespace hilsense {

/// The quantity that a chain measures.
struct Measurand {
  std::string name;  // keeps its noise apart from that of the sensor's other chains
  std::string unit;
  double rate_hz;
};

/// Everything but the converter. Defined for 1 and 3 axes.
template <int Axes>
ErrorChain<Axes> read_error_terms(Section& section, const Measurand& measurand);

/// `range`, with `bits` or `resolution`.
Converter read_converter(Section& section, const std::string& unit);

/// The sensor's `temperature`.
Temperature read_temperature(Section& sensor);

/// Whether a section that `read_error_terms` read makes use of the temperature.
bool has_temperature_terms(const Section& section);

}  // namespace hilsense

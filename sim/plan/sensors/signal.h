#pragma once

#include <string>
#include <vector>

#include "models/analog.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {

/// The sum of an analog sensor's `signal` list.
struct Signal {
  std::vector<Part<Waveform>> waveforms;
  std::vector<Part<Rotating>> rotating;
  std::vector<Part<Playback>> recordings;
  std::vector<Part<VariableReader>> variables;
  std::vector<Part<Analog::NoiseShare>> noises;  // none if they are all steady
  double white_density = 0;
  double pink_density = 0;   // at 1 Hz
  bool is_periodic = false;  // has a part that a phase shift would move
};

/// Waveforms and recordings come as they are after `filter`.
Signal read_signal(Section& sensor, const std::string& unit, const LowPass& filter,
                   const Setup& setup);

}  // namespace hilsense

// When a signal's parts are there, and what their phase follows.
#pragma once

#include <optional>

#include "models/signals/part.h"
#include "models/signals/rotating.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {

/// `from`, `until` and `rise`, beside the part in its list item.
Weight read_envelope(Section& item);

/// One value, or a list of one for each channel, which then goes into `weight` and leaves a 1.
double read_level(Section& section, const Setting& setting, Weight& weight, const Setup& setup);

/// `frequency`, or `shaft` and `order`; and `modulation`. Gives whether it needs more than a
/// Waveform can do.
bool read_rotation(Section& part, const std::string& frequency_help, Rotating& rotating,
                   const Setup& setup);

}  // namespace hilsense

// A preset is a file that holds one sensor's settings. Some are built in.
#pragma once

#include "sim/config/section.h"
#include "sim/embedded.h"

namespace hilsense {

/// Matches in any letter case. Throws InputError with the nearest name.
const EmbeddedFile& built_in_preset(const std::string& name);

/// Lays the sensor's `preset`, if it has one, beneath its own keys. False if that fails.
bool apply_preset(Section& sensor);

}  // namespace hilsense

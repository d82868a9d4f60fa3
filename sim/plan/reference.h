// Texts that are made from the settings' own declarations.
#pragma once

#include <string>

#include "sim/plan/load.h"

namespace hilsense {

/// The Markdown page that lists every setting.
std::string settings_reference(const BridgeReader& read_bridges = {});

/// A rate file to start from, with each setting explained.
std::string starter_file();

}  // namespace hilsense

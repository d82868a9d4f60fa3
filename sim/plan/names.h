// The rules for the names of sensors and platforms. Each breach is an error of its section.
#pragma once

#include <vector>

#include "sim/formats/config/section.h"

namespace hilsense {

void check_name(Section& section);

/// A subscription matches by prefix, so no name may be a path prefix of another.
void check_prefixes(std::vector<Section>& named);

/// Both of those, and that none is under a reserved topic.
void check_sensor_names(std::vector<Section>& sensors, bool has_variables);

/// The key `names`. Empty if it is absent or wrong.
std::vector<std::string> read_instance_names(Section& section, std::uint32_t count);

}  // namespace hilsense

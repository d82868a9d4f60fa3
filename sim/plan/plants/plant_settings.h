#pragma once

#include <set>
#include <string>

#include "sim/plan/sensor_settings.h"

namespace hilsense {

/// Those that `plants` names, before either has been read.
std::set<std::string> platforms_of_plants(const Section& root);

/// Adds each entry of `plants` to the plan, and marks the variables and platforms that they write.
void read_plants(Section& root, Surroundings& surroundings);

// Each kind of plant reads its own settings, and gives the wires and `make`. It may give a step
// if the file has none.

void read_fmu_plant(Section& section, PlantPlan& plant, const Plan& plan);

}  // namespace hilsense

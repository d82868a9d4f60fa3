#pragma once

#include <set>
#include <string>

#include "sim/plan/sensor_settings.h"

namespace hilsense {

/// Those that `plants` names, before either has been read.
std::set<std::string> platforms_of_plants(const Section& root);

/// Gives the file the variables that its plants have unless they are told of others. What the file
/// itself says of one comes first.
void imply_variables(Section& root);

/// Adds each entry of `plants` to the plan, and marks the variables and platforms that they write.
void read_plants(Section& root, Surroundings& surroundings);

// Each kind of plant reads its own settings, and gives the wires and `make`. It may give a step
// if the file has none.

void read_fmu_plant(Section& section, PlantPlan& plant, const Plan& plan);
void read_multirotor_plant(Section& section, PlantPlan& plant, Surroundings& surroundings);
void read_drive_plant(Section& section, PlantPlan& plant, Surroundings& surroundings);

std::vector<Node> variables_of_multirotor(const Node& plant);
std::vector<Node> variables_of_drive(const Node& plant);
/// The entry of `variables` for <plant>/<role>.
Node implied_variable(const Node& plant, const std::string& role, std::size_t count,
                      const std::string& unit, std::span<const std::string_view> names = {});

}  // namespace hilsense

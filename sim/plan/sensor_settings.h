#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "sim/formats/tables/file_cache.h"
#include "sim/plan/plan.h"
#include "sim/plan/world/world.h"

namespace hilsense {

/// What the sensors of one file share while they are read.
struct Surroundings {
  Plan& plan;
  World world;

  FileCache files{};
  std::set<std::string> used_platforms{};
  bool has_live_bodies = false;
  std::size_t preset_values = 0;  // that the sensors so far have inherited
  /// The rest of each plant that needs the scene, which is read after the plants.
  std::vector<std::function<void()>> after_scene{};
};

/// The motion of the platform that a section's `platform` names. An error if there is none.
std::optional<Trajectory> find_platform(Section& section, const std::string& name,
                                        Surroundings& surroundings);

/// Adds one entry of `sensors` to the plan, unless its type is unknown.
void read_sensor(Section& sensor, Surroundings& surroundings);

/// Adds the topic truth/<platform>/.
void add_truth(Section& platform, Rate rate, Surroundings& surroundings);

/// Adds the topic variables/<name>/.
void add_variable_topic(Section& section, const VariablePlan& variable, Surroundings& surroundings);

}  // namespace hilsense

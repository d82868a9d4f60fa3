#pragma once

#include <map>
#include <optional>
#include <string>

#include "kernels/table_builder.h"
#include "models/motion/trajectory.h"
#include "sim/plan/world/world.h"

namespace hilsense {

class TrackFiles;

/// What becomes of a frame that is taken from stale state.
enum class OnStale { hold, drop, abort };

/// A rigid body that carries sensors, or a fleet of them.
struct Platform {
  Trajectory trajectory;
  std::optional<Rate> truth_rate;
  std::optional<std::int64_t> stop_ns;  // the run ends here, with its path
  OnStale on_stale = OnStale::hold;
  bool has_odometer = false;  // it carries an encoder
  bool is_in_scene = false;
};

Platform read_platform(Section& section, World& world, TrackFiles& files, TableBuilder& tables);

/// Throws InputError if the states of the live ones would take too much memory.
void number_live_platforms(std::map<std::string, Platform>& platforms);

}  // namespace hilsense

#pragma once

#include <optional>

#include "sim/formats/paths/path.h"
#include "sim/plan/world/world.h"

namespace hilsense {

/// The keys of a trajectory that is given by points: `waypoints` or `file`, and those beside them.
class PathSettings {
 public:
  PathSettings(Section& trajectory, World& world) : section_(trajectory), world_(world) {}

  void read_waypoints();
  void read_file(FileCache& files);

  /// Reads the keys that both share. Gives nothing for any other trajectory, or after an error.
  std::optional<Path> fit();
  /// After `fit`, for a path in latitude and longitude.
  const std::optional<Earth>& earth() const { return options_.earth; }

 private:
  void put_in_world(Track& track);
  void warn_if_implausible(const char* key, const Path& path);

  Section& section_;
  World& world_;
  std::optional<Track> track_;
  std::optional<Rate> rate_;
  PathOptions options_;
};

}  // namespace hilsense

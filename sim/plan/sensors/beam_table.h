#pragma once

#include <optional>
#include <vector>

#include "sim/formats/config/section.h"
#include "sim/formats/tables/file_cache.h"

namespace hilsense {

/// A spinning lidar's lasers, in the order in which they fire.
struct BeamTable {
  struct Laser {
    double elevation = 0;
    double azimuth = 0;  // left of the head's own
    Vec3 origin{};       // when the head faces forward
  };

  /// The part of a turn in which it fires, in turns from `first_azimuth`.
  struct Window {
    double start = 0;
    double width = 1;
  };

  std::vector<Laser> lasers;
  double firing_interval_s = 0;

  // What a calibration file says of the sweep.
  std::optional<std::uint32_t> columns{};
  bool is_clockwise = false;
  double first_azimuth = 0;
  std::optional<Window> window{};
  std::string assumptions{};
};

/// The sensor's `beams`. It has at least one laser.
BeamTable read_beams(Section& sensor, FileCache& files);

/// Velodyne's calibration YAML, Ouster's metadata JSON, or a table of angles. Throws InputError
/// with the file and line.
BeamTable read_beam_file(const std::string& text, const std::string& name);

}  // namespace hilsense

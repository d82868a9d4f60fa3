// A path as a file gives it: poses at instants, before any fitting.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/core/rotation.h"
#include "sim/formats/tables/file_cache.h"
#include "sim/formats/tables/table_options.h"

namespace hilsense {

struct Track {
  static constexpr std::int64_t no_time = INT64_MIN;

  /// A log may give positions and attitudes at different instants, or repeat the last of each.
  enum class Reading : std::uint8_t { fresh, repeated, absent };
  /// What altitudes on the map are measured from.
  enum class Datum { sea_level, ellipsoid, ground };

  struct Point {
    std::int64_t time_ns = no_time;
    Vec3 position;  // on the map: longitude, latitude and altitude, which is NaN if it is missing
    Rotation attitude{};
    int line = 0;
    Reading position_is = Reading::fresh;
    Reading attitude_is = Reading::fresh;
  };

  std::string source;
  std::vector<Point> points{};
  bool has_attitude = false;
  bool is_on_map = false;
  Datum datum = Datum::sea_level;
  std::vector<std::string> assumptions{};

  InputError error(const Point& point, const std::string& cause) const {
    return InputError(source + ":" + std::to_string(point.line) + ": " + cause);
  }
};

/// What the user states where a file leaves it open.
struct TrackOptions {
  enum class Format { tum, euroc, kitti, gpx, csv, nmea, kml, mcap };
  enum class Axes { enu, ned, camera };
  enum class Coordinates { deg, rad, deg_e7, ddmm, semicircles, vbox };

  std::optional<Format> format;
  std::optional<Axes> axes;
  std::map<std::string, std::string> columns;  // a title, a number or "none", by what it holds
  std::optional<std::string> length_unit;
  std::optional<std::string> angle_unit;
  std::optional<Coordinates> coordinates;
  std::optional<std::filesystem::path> times;
  TableOptions table;
  bool needs_attitude = true;

  /// Equal for equal options.
  std::string key() const;
  /// Whether it states columns or units, which the other formats fix themselves.
  bool describes_table() const;
};

/// A track's name or number. A file of only one needs none.
using TrackName = std::optional<std::string>;

/// Gives a track of one file, at a cost that does not grow with the others.
using TrackReader = std::function<Track(const TrackName& wanted)>;

/// Tells the format from the content. Unless it is on the map, the result is east, north, up,
/// with a body that is forward, left, up. Throws InputError with the file and the line.
Track load_track(FileCache& files, const std::filesystem::path& path, const TrackOptions& options,
                 const TrackName& wanted);

}  // namespace hilsense

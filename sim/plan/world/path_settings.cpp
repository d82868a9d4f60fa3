#include "sim/plan/world/path_settings.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/formats/config/common_settings.h"
#include "sim/formats/paths/on_map.h"
#include "sim/formats/paths/repair.h"

namespace hilsense {
namespace {

template <class Choice>
std::optional<Choice> read_choice(Section& section, const Setting& setting,
                                  const std::vector<std::string>& names,
                                  std::optional<std::size_t> fallback = {}) {
  const auto index = section.choice(setting, names, fallback);
  return index ? std::optional(static_cast<Choice>(*index)) : std::nullopt;
}

/// All the titles in one text, or a map from some parts of a pose to their columns.
void read_columns(Section& section, TrackOptions& options) {
  section.read(
      {"columns",
       "Column names that replace the file's header, such as `time x y - yaw_deg`; or a choice "
       "among its columns by name or number, such as `{alt: AltGPS, heading: none}`"},
      "", [&](const Node& node) {
        if (node.kind != Node::Kind::map)
          return printable(options.table.dialect.titles = scalar_of(node));
        for (const Node& entry : node.children) {
          if (!options.columns.emplace(entry.key, scalar_of(entry)).second)
            throw InputError("duplicate key " + in_quotes(entry.key));
        }
        return printable(to_flow_yaml(node));
      });
}

TrackOptions read_track_options(Section& section) {
  TrackOptions options;
  options.format = read_choice<TrackOptions::Format>(
      section, {"format", "The file's format; detected if absent"},
      {"tum", "euroc", "kitti", "gpx", "csv", "nmea", "kml", "mcap"});
  options.axes = read_choice<TrackOptions::Axes>(section,
                                                 {"axes",
                                                  "The file's axis convention; by default `enu`, "
                                                  "unless its titles or its motion show another"},
                                                 {"enu", "ned", "camera"});
  options.length_unit = read_unit(
      section, "length_unit",
      "Unit of the file's positions; by default it comes from the column names, or is `m`", "m");
  options.angle_unit = read_unit(section, "angle_unit",
                                 "Unit of the file's roll, pitch and yaw; by default it comes from "
                                 "the column names or the values",
                                 "rad");
  options.coordinates = read_choice<TrackOptions::Coordinates>(
      section,
      {"coordinate_unit",
       "Unit of the file's latitudes and longitudes; `ddmm` is degrees and minutes "
       "as in NMEA, and `vbox` is minutes with west positive; detected if absent"},
      {"deg", "rad", "deg_e7", "ddmm", "semicircles", "vbox"});
  options.times =
      section.file({"times", "A separate file with one timestamp per row, as KITTI has"});
  options.table = read_table_options(section);
  read_columns(section, options);
  return options;
}

}  // namespace

void PathSettings::read_waypoints() {
  std::vector<Section> waypoints =
      section_.items({"waypoints", "A list of points to pass through"});
  const auto any_has = [&](const char* key) {
    return std::ranges::any_of(waypoints, [&](const Section& point) { return point.has(key); });
  };
  Track track{.source = section_.location_of("waypoints").source_name(),
              .has_attitude = any_has("rpy")};
  const bool is_timed = any_has("time");
  bool is_whole = true;
  for (Section& waypoint : waypoints) {
    const auto time_ns = waypoint.optional_duration_ns(
        {"time",
         "Arrival time; omit it from every waypoint to use `speed` instead",
         "s",
         {0, 1e8}});
    const Pose pose = read_pose(waypoint, "the path's frame");
    if (!waypoint.has("position")) {
      waypoint.error("", "'position' is missing; a waypoint is `{position: [x, y, z]}`");
      is_whole = false;
    }
    if (track.has_attitude && !waypoint.has("rpy"))
      waypoint.error("", "give 'rpy' for every waypoint or for none");
    const bool is_in_order = track.points.empty() || time_ns > track.points.back().time_ns;
    if (is_timed && !(time_ns && is_in_order)) {
      if (time_ns || !waypoint.has("time"))
        waypoint.error("time", "each waypoint needs a 'time' later than the one before");
      is_whole = false;
    }
    track.points.push_back({time_ns.value_or(Track::no_time), pose.position, pose.rotation,
                            waypoint.location_of("").line});
  }
  if (section_.documenting()) return;
  if (waypoints.size() < 2) return section_.error("waypoints", "a path needs at least two");
  if (!is_timed && !section_.has("speed"))
    return section_.error("waypoints", "give each a 'time', or set 'speed'");
  if (!is_whole) return;
  // Before a first waypoint that is not at time zero, the platform waits there.
  if (track.points[0].time_ns > 0) {
    track.points.insert(track.points.begin(), track.points[0]);
    track.points[0].time_ns = 0;
  }
  options_.passes_through_points = true;
  track_ = std::move(track);
}

void PathSettings::read_file(FileCache& files) {
  const auto file =
      section_.file({"file",
                     "A CSV, TUM, EuRoC, KITTI, GPX, KML or NMEA file, or a ROS 2 bag; its "
                     "first timestamp becomes time zero"});
  TrackName track =
      section_.text({"track", "The track to follow, by name or number, if the file has several"});
  const TrackName topic =
      section_.text({"topic", "The topic to follow, if a bag has several of poses or fixes"});
  if (section_.prefers("topic", "track") && topic) track = topic;
  TrackOptions options = read_track_options(section_);
  const Node* attitude = section_.find("attitude");
  options.needs_attitude = attitude == nullptr || lower_case(trimmed(attitude->scalar)) == "given";
  rate_ = section_.rate({"rate", "Rows per second, for a file without timestamps", "Hz"});
  options_.bandwidth_hz =
      section_.optional_number({"bandwidth",
                                "Smoothing cutoff, the frequency at which amplitude is halved; if "
                                "absent, 11 Hz, or less for slow or noisy positions",
                                "Hz",
                                {1e-3, 1e4}});
  section_.prefers("rate", "speed");
  if (file) section_.guard("file", [&] { track_ = load_track(files, *file, options, track); });
}

void PathSettings::put_in_world(Track& track) {
  if (!track.is_on_map) return;
  const auto with_altitude = std::ranges::find_if(
      track.points, [](const Track::Point& point) { return !std::isnan(point.position.z); });
  const Vec3 first = track.points.front().position;
  const bool is_absolute =
      with_altitude != track.points.end() && track.datum != Track::Datum::ground;
  if (world_.offer_origin(first.y, first.x, is_absolute ? with_altitude->position.z : 0)) {
    track.assumptions.push_back(
        fmt::format("its first point, {:.8f} {:.8f}, is the world's origin", first.y, first.x));
  }
  for (Track::Point& point : track.points) {
    if (track.datum == Track::Datum::ground) point.position.z += world_.origin().altitude;
    if (track.datum == Track::Datum::ellipsoid)
      point.position.z -= world_.origin().geoid_separation;
  }
  fill_altitudes(track, world_.origin().altitude);
  const auto to_world = world_.origin().map_to_world();
  const Earth& earth = options_.earth.emplace(world_.earth());
  for (Track::Point& point : track.points) {
    point.position = to_world(point.position);
    if (track.has_attitude)
      point.attitude = world_from_local(earth, point.position) * point.attitude;
  }
}

void PathSettings::warn_if_implausible(const char* key, const Path& path) {
  constexpr double fastest = 1500;
  constexpr double briefest_s = 0.01;
  const bool is_guessed = !options_.passes_through_points && !options_.bandwidth_hz;
  if (path.peak_acceleration > (is_guessed ? 50 : 200)) {
    section_.warn(key, fmt::format("it accelerates by {:.0f} m/s^2 at {:.3f} s; look for a jump, a "
                                   "wrong unit, or noise that needs a lower 'bandwidth'",
                                   path.peak_acceleration, path.peak_time_s));
  }
  if (options_.passes_through_points || section_.has("time_unit") || section_.has("speed") || rate_)
    return;
  const Track::Point& first = track_->points.front();
  const Track::Point& last = track_->points.back();
  const double duration_s = seconds(last.time_ns - first.time_ns);
  const double distance = norm(last.position - first.position);
  if (duration_s < briefest_s || distance > fastest * duration_s) {
    section_.warn(
        key,
        fmt::format("it covers {:.4g} m in {:.4g} s; 'time_unit' or 'length_unit' may be needed",
                    distance, duration_s));
  }
}

std::optional<Path> PathSettings::fit() {
  const auto speed = section_.optional_number({"speed",
                                               "Steady travel speed, which sets the times of "
                                               "waypoints that have none, and replaces a file's",
                                               "m/s",
                                               {1e-6, 1e5}});
  options_.attitude = *read_choice<PathOptions::Attitude>(
      section_,
      {"attitude",
       "`given` uses the points' own attitude if they have one; `velocity` faces along the path "
       "and pitches with it; `level` faces along it without pitch"},
      {"given", "velocity", "level"}, 0);
  options_.at_end = *read_choice<PathOptions::AtEnd>(
      section_,
      {"at_end", "After the last point: come to rest on it, end the run, or repeat the path"},
      {"hold", "stop", "loop"}, 0);
  const char* key = section_.has("file") ? "file" : "waypoints";
  for (const char* shared : {"speed", "attitude", "at_end"})
    section_.only_with(shared, section_.has(key), "'waypoints' or 'file'");
  if (!track_) return std::nullopt;

  std::optional<Path> path;
  section_.guard(key, [&] {
    if (speed && options_.passes_through_points && track_->points.back().time_ns != Track::no_time)
      throw InputError("they have times of their own, so 'speed' has no effect");
    put_in_world(*track_);
    settle_times(*track_, rate_, speed);
    path = fit_path(*track_, options_);
    track_->assumptions.insert(track_->assumptions.end(), path->findings.begin(),
                               path->findings.end());
    section_.note((section_.has("file") ? track_->source + ": " : "") +
                  joined(track_->assumptions, "; "));
    warn_if_implausible(key, *path);
  });
  return path;
}

}  // namespace hilsense

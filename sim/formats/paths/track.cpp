#include "sim/formats/paths/track.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/formats/fmu/zip_archive.h"
#include "sim/formats/mcap/records.h"
#include "sim/formats/paths/held_readings.h"
#include "sim/formats/paths/track_formats.h"
#include "sim/formats/tables/time_column.h"

namespace hilsense {
namespace {

using TrackFormat = TrackOptions::Format;

void check_places(const Track& track) {
  constexpr double farthest = 1e9;
  for (const Track::Point& point : track.points) {
    const Vec3& at = point.position;
    if (track.is_on_map && (std::abs(at.y) > 90 || std::abs(at.x) > 360)) {
      throw track.error(
          point,
          fmt::format("latitude {} and longitude {} are not degrees on the Earth", at.y, at.x));
    }
    if (std::abs(at.x) > farthest || std::abs(at.y) > farthest || std::abs(at.z) > farthest) {
      throw track.error(point, fmt::format("this position is over {} m from the origin", farthest));
    }
  }
}

void take_times_of(const TableFile& table, Track& track, const TimeOptions& options) {
  if (track.points.front().time_ns != Track::no_time)
    throw InputError(track.source + ": it has times of its own, so 'times' has no effect");
  const TimeOptions own{std::nullopt, options.unit, options.date_order};
  const std::optional<TimeColumn> titled = find_time_column(table, own);
  if (!titled && table.width() > 1)
    throw InputError(table.name() + ": expected one column of times");
  if (table.rows() != track.points.size()) {
    throw InputError(fmt::format("{}: it has {} times, and {} has {} poses", table.name(),
                                 table.rows(), track.source, track.points.size()));
  }
  const Times times = read_times(table, titled.value_or(TimeColumn{}), own, {"s"});
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!std::isnan(times.ns[row])) track.points[row].time_ns = std::llround(times.ns[row]);
  }
  track.assumptions.push_back(fmt::format("{} of {}", times.assumption, table.name()));
}

/// A bag is its folder, or one of the files in it. Gives nothing for anything else.
std::vector<mcap::Source> files_of_bag(const std::filesystem::path& path, bool is_stated) {
  std::error_code problem;
  std::string start(mcap::magic.size(), ' ');
  if (std::filesystem::is_regular_file(path, problem)) {
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (is_stated || start == mcap::magic) return {mcap::Source::of_file(path)};
  }
  bool is_sqlite = start == "SQLite f";
  std::vector<mcap::Source> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, problem)) {
    if (entry.path().extension() == ".mcap") files.push_back(mcap::Source::of_file(entry.path()));
    is_sqlite |= entry.path().extension() == ".db3";
  }
  if (is_sqlite && files.empty())
    throw InputError(path.string() +
                     ": this bag is in SQLite; 'ros2 bag convert' rewrites it as MCAP");
  return files;
}

/// A KMZ file gives its KML, and a receiver's log may hold binary messages between its sentences.
std::string track_text(const std::filesystem::path& path) {
  std::string bytes = read_file(path, TableFile::most_bytes);
  if (bytes.starts_with("PK\x03\x04")) {
    const ZipArchive archive(path);
    const std::vector<std::string> names = archive.names();
    auto kml = std::ranges::find(names, "doc.kml");
    if (kml == names.end())
      kml = std::ranges::find_if(names,
                                 [](const std::string& name) { return name.ends_with(".kml"); });
    if (kml != names.end()) bytes = archive.read(*kml, TableFile::most_bytes);
  }
  return is_nmea(bytes) ? bytes : decode_text(std::move(bytes), path.string());
}

TrackReader open_tracks(FileCache& files, const std::filesystem::path& path,
                        const TrackOptions& options) {
  const std::string name = path.string();
  const auto is = [&](TrackFormat format, bool seems_so) {
    return options.format ? options.format == format : seems_so;
  };
  const auto refuse_options = [&](const char* format, bool has_own_axes = true) {
    if (!options.describes_table() && !(has_own_axes && options.axes)) return;
    throw InputError(fmt::format("{}: {} fixes its own {}columns and units, so they cannot be set",
                                 name, format, has_own_axes ? "axes, " : ""));
  };
  if (is(TrackFormat::mcap, true)) {
    const std::vector<mcap::Source> bag = files_of_bag(path, options.format.has_value());
    if (!bag.empty()) {
      refuse_options("a bag", false);
      return open_bag(name, bag, options.axes.value_or(TrackOptions::Axes::enu));
    }
  }
  const auto& text = files.get<std::string>(path, "", [&] { return track_text(path); });
  const bool is_xml = XmlFile::is_xml(text);
  if (is(TrackFormat::gpx, is_xml) || is(TrackFormat::kml, is_xml)) {
    const XmlFile file(name, text);
    const bool is_kml = is(TrackFormat::kml, local_name(file.root()) == "kml");
    refuse_options(is_kml ? "KML" : "GPX");
    return is_kml ? open_kml(file) : open_gpx(file);
  }
  if (is(TrackFormat::nmea, options.table.dialect.titles.empty() && is_nmea(text))) {
    refuse_options("NMEA");
    return open_nmea(name, text);
  }
  return open_pose_table(TableFile::open(files, path, options.table.dialect), options);
}

}  // namespace

std::string TrackOptions::key() const {
  const auto number = [](const auto& choice) { return choice ? static_cast<int>(*choice) : -1; };
  std::string text =
      fmt::format("{} {} {} {} {}\n{}\n{}", number(format), number(axes), number(coordinates),
                  needs_attitude, length_unit.value_or(""), angle_unit.value_or(""), table.key());
  for (const auto& [role, column] : columns) text += fmt::format("\n{}\n{}", role, column);
  return text;
}

bool TrackOptions::describes_table() const {
  return !columns.empty() || !table.dialect.titles.empty() || table.time.column ||
         table.time.unit || length_unit || angle_unit || coordinates;
}

TrackReader choice_among(const std::string& file, std::vector<NamedTrack> tracks,
                         const std::string& key) {
  std::map<TrackName, std::size_t> by_name;
  std::vector<std::string> listed;
  const auto fallbacks = std::ranges::count(tracks, true, &NamedTrack::is_fallback);
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    by_name.emplace(std::to_string(i + 1), i);
    by_name.emplace(tracks[i].name, i);
    if (tracks[i].name.starts_with('/')) by_name.emplace(tracks[i].name.substr(1), i);
    if (tracks.size() == 1 || (fallbacks + 1 == std::ssize(tracks) && !tracks[i].is_fallback))
      by_name.emplace(std::nullopt, i);
    if (i < most_tracks_listed)
      listed.push_back(fmt::format("{} {}", i + 1, in_quotes(tracks[i].name)));
  }
  const std::string refusal =
      fmt::format("{}: it holds {} track(s); set '{}' to the number or the name of one: {}", file,
                  tracks.size(), key, joined(listed, ", "));
  return [tracks = std::move(tracks), by_name, refusal](const TrackName& wanted) {
    if (!by_name.contains(wanted)) throw InputError(refusal);
    return tracks[by_name.at(wanted)].track;
  };
}

Track load_track(FileCache& files, const std::filesystem::path& path, const TrackOptions& options,
                 const TrackName& wanted) {
  Track track = files.get<TrackReader>(path, options.key(),
                                       [&] { return open_tracks(files, path, options); })(wanted);
  if (track.points.size() < 2)
    throw InputError(track.source + ": a path needs at least two points");
  if (options.times)
    take_times_of(TableFile::open(files, *options.times, {}), track, options.table.time);
  mark_readings(track);
  check_places(track);
  return track;
}

}  // namespace hilsense

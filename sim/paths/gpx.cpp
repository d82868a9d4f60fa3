#include <cmath>

#include <fmt/core.h>

#include "sim/paths/track.h"
#include "sim/text/strings.h"
#include "sim/text/utc.h"
#include "sim/text/xml_file.h"

namespace hilsense {
namespace {

using Elements = std::vector<pugi::xml_node>;

/// Of a track, over all its segments, or of a route.
Elements points_of(pugi::xml_node track) {
  Elements points = children_named(track, "rtept");
  for (const pugi::xml_node segment : children_named(track, "trkseg")) {
    for (const pugi::xml_node point : children_named(segment, "trkpt")) points.push_back(point);
  }
  return points;
}

pugi::xml_node choose_track(const XmlFile& file, const std::optional<std::string>& wanted) {
  Elements tracks;
  for (const char* kind : {"trk", "rte"}) {
    if (tracks.empty()) tracks = children_named(file.root(), kind);
    std::erase_if(tracks, [](pugi::xml_node track) { return points_of(track).empty(); });
  }
  if (tracks.empty()) throw file.error(file.root(), "it holds no track or route with points");
  if (tracks.size() == 1 && !wanted) return tracks[0];
  std::vector<std::string> names;
  for (const pugi::xml_node track : tracks) {
    const std::string number = std::to_string(names.size() + 1);
    if (wanted == number || wanted == child_text(track, "name")) return track;
    names.push_back(number + " " + in_quotes(child_text(track, "name")));
  }
  throw file.error(
      tracks.back(),
      fmt::format("it holds {} track(s); set 'track' to the number or the name of one: {}",
                  tracks.size(), joined(names, ", ")));
}

Track::Point read_point(const XmlFile& file, pugi::xml_node element) {
  const std::string_view elevation = child_text(element, "ele");
  Track::Point point{Track::no_time,
                     {file.number(element, element.attribute("lon").value(), "lon"),
                      file.number(element, element.attribute("lat").value(), "lat"),
                      elevation.empty() ? std::nan("") : file.number(element, elevation, "ele")}};
  point.line = file.line_of(element);
  if (const std::string_view time = child_text(element, "time"); !time.empty()) {
    point.time_ns = parse_utc(time).value_or(Track::no_time);
    if (point.time_ns == Track::no_time)
      throw file.error(element, in_quotes(time) + " is not a time such as 2026-01-31T12:00:00Z");
  }
  return point;
}

}  // namespace

Track read_gpx(const std::string& name, const std::string& text, const TrackOptions& options) {
  const XmlFile file(name, text);
  if (local_name(file.root()) != "gpx") throw file.error(file.root(), "it is XML, but not GPX");
  if (options.axes || options.columns || options.time_unit || options.length_unit ||
      options.angle_unit) {
    throw InputError(name + ": GPX fixes its own axes, columns and units, so they cannot be set");
  }
  const pugi::xml_node chosen = choose_track(file, options.track);
  Track track{.source = name, .is_on_map = true, .assumptions = {"GPX"}};
  for (const pugi::xml_node element : points_of(chosen))
    track.points.push_back(read_point(file, element));
  if (const std::size_t segments = children_named(chosen, "trkseg").size(); segments > 1) {
    track.assumptions.push_back(fmt::format("{} segments joined", segments));
  }
  return track;
}

}  // namespace hilsense

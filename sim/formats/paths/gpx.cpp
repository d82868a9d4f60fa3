#include <cmath>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/formats/paths/track_formats.h"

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

TrackReader open_gpx(const XmlFile& file) {
  const pugi::xml_node root = file.root();
  if (local_name(root) != "gpx") throw file.error(root, "it is XML, but neither GPX nor KML");
  std::vector<NamedTrack> tracks;
  for (const char* kind : {"trk", "rte"}) {
    if (!tracks.empty()) break;
    for (const pugi::xml_node element : children_named(root, kind)) {
      Track track{.source = file.name(), .is_on_map = true, .assumptions = {"GPX"}};
      for (const pugi::xml_node point : points_of(element))
        track.points.push_back(read_point(file, point));
      if (const std::size_t segments = children_named(element, "trkseg").size(); segments > 1)
        track.assumptions.push_back(fmt::format("{} segments joined", segments));
      if (!track.points.empty())
        tracks.push_back({std::string(child_text(element, "name")), std::move(track)});
    }
  }
  if (tracks.empty()) throw file.error(root, "it holds no track or route with points");
  return choice_among(file.name(), std::move(tracks));
}

}  // namespace hilsense

// KML's three ways to hold a path: a track, points with timestamps, and a line without times.
#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/formats/paths/track_formats.h"

namespace hilsense {
namespace {

class KmlTracks {
 public:
  explicit KmlTracks(const XmlFile& file) : file_(file) {}

  void take(pugi::xml_node placemark) {
    NamedTrack timed{std::string(child_text(placemark, "name")), empty_track("a track")};
    NamedTrack line{timed.name, empty_track("a line")};
    for (std::vector<pugi::xml_node> open{placemark.first_child()}; !open.empty();) {
      const pugi::xml_node element = open.back();
      open.pop_back();
      if (!element) continue;
      open.push_back(element.next_sibling());
      const std::string_view kind = local_name(element);
      if (kind == "MultiGeometry" || kind == "MultiTrack") open.push_back(element.first_child());
      if (kind == "Track") add_track(element, timed.track);
      if (kind == "LineString") add_line(element, line.track);
    }
    if (const auto points = children_named(placemark, "Point"); !points.empty())
      add_stamped_point(points[0], placemark);
    if (timed.track.points.size() > 1) tracks_.push_back(std::move(timed));
    if (line.track.points.size() > 1) lines_.push_back(std::move(line));
  }

  /// Programs write one journey in several of the ways, so the best one is the default.
  std::vector<NamedTrack> all() && {
    std::erase_if(stamped_, [](const NamedTrack& one) { return one.track.points.size() < 2; });
    std::vector<NamedTrack> found;
    for (std::vector<NamedTrack>* kind : {&tracks_, &stamped_, &lines_}) {
      const bool is_fallback = !found.empty();
      for (NamedTrack& one : *kind) {
        // What is drawn on the ground has altitudes of zero.
        std::vector<Track::Point>& points = one.track.points;
        if (std::ranges::all_of(points,
                                [](const Track::Point& point) { return point.position.z == 0; }))
          for (Track::Point& point : points) point.position.z = NAN;
        found.push_back({one.name, std::move(one.track), is_fallback});
      }
    }
    return found;
  }

 private:
  Track empty_track(const std::string& kind) const {
    return {.source = file_.name(), .is_on_map = true, .assumptions = {"KML, " + kind}};
  }

  /// `figures` are a longitude, a latitude and perhaps an altitude.
  void add_point(pugi::xml_node geometry, const std::vector<std::string_view>& figures,
                 Track& track) const {
    if (figures.size() < 2 || figures.size() > 3)
      throw file_.error(geometry, "a place needs a longitude, a latitude and at most an altitude");
    Track::Point& point = track.points.emplace_back();
    point.position = {file_.number(geometry, figures[0], "a longitude"),
                      file_.number(geometry, figures[1], "a latitude"),
                      figures.size() > 2 ? file_.number(geometry, figures[2], "an altitude") : NAN};
    point.line = file_.line_of(geometry);
  }

  static void take_datum(pugi::xml_node geometry, Track& track) {
    if (child_text(geometry, "altitudeMode") == "relativeToGround")
      track.datum = Track::Datum::ground;
  }

  std::int64_t time_of(pugi::xml_node element, std::string_view text) const {
    if (text.empty()) return Track::no_time;
    if (const auto time_ns = parse_utc(text)) return *time_ns;
    throw file_.error(element, in_quotes(text) + " is not a time such as 2026-01-31T12:00:00Z");
  }

  void add_track(pugi::xml_node geometry, Track& track) const {
    const std::vector<pugi::xml_node> times = children_named(geometry, "when");
    const std::vector<pugi::xml_node> places = children_named(geometry, "coord");
    if (!times.empty() && times.size() != places.size()) {
      throw file_.error(geometry, fmt::format("this track has {} times and {} places", times.size(),
                                              places.size()));
    }
    take_datum(geometry, track);
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::vector<std::string_view> figures = words_of(places[i].child_value(), " ,\t\n");
      if (figures.empty()) continue;
      add_point(places[i], figures, track);
      if (!times.empty()) track.points.back().time_ns = time_of(times[i], times[i].child_value());
    }
  }

  void add_line(pugi::xml_node geometry, Track& track) const {
    take_datum(geometry, track);
    std::string text;
    for (const pugi::xml_node list : children_named(geometry, "coordinates")) {
      for (const pugi::xml_node part : list)
        text.append(part.value()).append(" ");  // between comments
    }
    text = replaced(std::move(text), ", ", ",");
    for (const std::string_view place : words_of(text))
      add_point(geometry, words_of(place, ","), track);
  }

  /// The points of one folder make a path.
  void add_stamped_point(pugi::xml_node geometry, pugi::xml_node placemark) {
    const std::vector<pugi::xml_node> stamps = children_named(placemark, "TimeStamp");
    const std::vector<pugi::xml_node> spans = children_named(placemark, "TimeSpan");
    const std::string_view when = !stamps.empty() ? child_text(stamps[0], "when")
                                  : spans.empty() ? ""
                                                  : child_text(spans[0], "begin");
    if (when.empty()) return;
    const auto [folder, is_new] = folders_.emplace(placemark.parent(), stamped_.size());
    if (is_new)
      stamped_.push_back({std::string(child_text(placemark.parent(), "name")),
                          empty_track("points with timestamps")});
    Track& track = stamped_[folder->second].track;
    take_datum(geometry, track);
    add_point(geometry, words_of(child_text(geometry, "coordinates"), " ,\t\n"), track);
    track.points.back().time_ns = time_of(placemark, when);
  }

  const XmlFile& file_;
  std::vector<NamedTrack> tracks_;
  std::vector<NamedTrack> stamped_;
  std::vector<NamedTrack> lines_;
  std::map<pugi::xml_node, std::size_t> folders_;  // into `stamped_`
};

}  // namespace

TrackReader open_kml(const XmlFile& file) {
  KmlTracks kml(file);
  file.root().find_node([&](pugi::xml_node element) {
    if (local_name(element) == "Placemark") kml.take(element);
    return false;
  });
  std::vector<NamedTrack> tracks = std::move(kml).all();
  if (tracks.empty())
    throw file.error(file.root(), "it holds no track, line or points with timestamps");
  return choice_among(file.name(), std::move(tracks));
}

}  // namespace hilsense

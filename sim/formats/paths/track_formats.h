// The readers of each format, among which `load_track` chooses.
#pragma once

#include "sim/formats/mcap/source.h"
#include "sim/formats/paths/track.h"
#include "sim/formats/tables/table_file.h"
#include "sim/formats/tables/xml_file.h"

namespace hilsense {

inline constexpr std::size_t most_tracks_listed = 20;  // in a message

struct NamedTrack {
  std::string name;
  Track track;
  bool is_fallback = false;  // not chosen by default while there is a better one
};

/// `key` is the setting that chooses among them, by name or by number from 1.
TrackReader choice_among(const std::string& file, std::vector<NamedTrack> tracks,
                         const std::string& key = "track");

TrackReader open_gpx(const XmlFile& file);
TrackReader open_kml(const XmlFile& file);

/// Whether the bytes begin with NMEA sentences, among which there may be anything else.
bool is_nmea(std::string_view bytes);
TrackReader open_nmea(const std::string& name, std::string_view bytes);

/// The files of one ROS 2 bag.
TrackReader open_bag(const std::string& name, const std::vector<mcap::Source>& files,
                     TrackOptions::Axes axes);

/// The table must outlive the reader.
TrackReader open_pose_table(const TableFile& table, const TrackOptions& options);

}  // namespace hilsense

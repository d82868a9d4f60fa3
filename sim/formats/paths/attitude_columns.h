#pragma once

#include "sim/formats/paths/pose_columns.h"

namespace hilsense {

/// Gives the track's points, which come from `rows`, their attitudes in the file's own axes, and
/// gives those axes. Where the file and `axes` leave those or the unit of its angles open, the
/// motion decides: a body mostly faces where it goes.
TrackOptions::Axes read_attitudes(const TableFile& table, const PoseColumns& columns,
                                  const std::vector<std::size_t>& rows,
                                  std::optional<TrackOptions::Axes> axes,
                                  const std::optional<std::string>& angle_unit, Track& track);

}  // namespace hilsense

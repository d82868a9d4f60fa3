// Latitudes and longitudes as loggers write them.
#pragma once

#include "sim/formats/paths/pose_columns.h"

namespace hilsense {

/// Reads them in signed degrees: from a column of hemispheres, from cells such as 33.9S or
/// 33°54'00"S, and from scaled integers.
class CoordinateReader {
 public:
  /// Throws InputError if their unit is not clear.
  CoordinateReader(const TableFile& table, const PoseColumns& columns,
                   std::optional<TrackOptions::Coordinates> stated);

  /// The longitude and the latitude, with NaN for one that is missing.
  std::array<double, 2> in(std::size_t row) const;
  TrackOptions::Coordinates unit() const { return unit_; }
  /// Empty for plain degrees.
  std::string assumption() const;

 private:
  struct Axis {
    std::size_t column;
    std::string_view sides;  // "ns" or "ew"
    std::optional<std::size_t> side_column{};
  };

  double written(std::size_t row, const Axis& axis) const;
  std::optional<std::size_t> find_side_column(const Axis& axis) const;
  void find_fix_column();
  bool lacks_fix(std::size_t row) const;
  TrackOptions::Coordinates detect_unit(const PoseColumns::Column& latitude);

  const TableFile& table_;
  std::array<Axis, 2> axes_;
  std::optional<std::size_t> fix_column_;
  TrackOptions::Coordinates unit_;
  bool has_wild_fixes_ = false;  // a few, as a garbled serial line leaves
};

}  // namespace hilsense

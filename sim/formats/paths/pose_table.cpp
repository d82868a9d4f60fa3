// TUM, EuRoC, KITTI and loggers' files: tables with a pose in each row.
#include <algorithm>
#include <memory>
#include <numeric>

#include <fmt/core.h>

#include "sim/base/quantile.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/paths/attitude_columns.h"
#include "sim/formats/paths/axes.h"
#include "sim/formats/paths/coordinates.h"
#include "sim/formats/paths/repair.h"
#include "sim/formats/paths/track_formats.h"

namespace hilsense {
namespace {

using Axes = TrackOptions::Axes;
using Role = PoseColumns::Role;

/// Reads one column in metres, or gives a fixed value where there is no such column.
struct Cell {
  std::optional<std::size_t> index;
  double scale = 0;

  double in(const TableFile& table, std::size_t row) const {
    return index ? scale * table.number(row, *index) : scale;
  }
};

class PoseReader {
 public:
  PoseReader(const TableFile& table, const TrackOptions& options)
      : table_(table), options_(options), columns_(table, options), axes_(options.axes) {
    if (!axes_ && columns_.is_ned) axes_ = Axes::ned;
    assumptions_ = {columns_.description, table.assumptions()};
    if (columns_.is_on_map()) take_coordinates();
    choose_position_cells();
    if (columns_.time) take_times();
    if (columns_.has(Role::track)) index_tracks();
  }

  Track read(const TrackName& wanted) const {
    Track track{
        .source = table_.name(), .is_on_map = columns_.is_on_map(), .assumptions = assumptions_};
    const std::vector<std::size_t> rows = rows_of(wanted);
    track.points.reserve(rows.size());
    for (const std::size_t row : rows) track.points.push_back(point_in(row));
    if (!track.is_on_map) fill_altitudes(track, 0);
    convert_axes(track, read_attitudes(table_, columns_, rows, axes_, options_.angle_unit, track));
    if (!axes_ && !columns_.format && columns_.height() == Role::z &&
        !columns_[Role::z].names_direction)
      warn_if_underground(track);
    return track;
  }

 private:
  /// From the usual one of a few legs, which passes over noise and wild fixes.
  double rough_distance() const {
    constexpr double metres_per_degree = 111e3;
    constexpr std::size_t most_legs = 32;
    if (columns_.has(Role::track)) return 0;
    std::vector<double> legs;
    std::optional<Vec3> last;
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      const Track::Point point = point_in(row);
      if (point.position_is == Track::Reading::absent) continue;
      const Vec3 step = point.position - last.value_or(point.position);
      const double east =
          coordinates_ ? step.x * std::cos(point.position.y * radians_per_degree) : step.x;
      if (last) legs.push_back(std::hypot(east, step.y) * (coordinates_ ? metres_per_degree : 1));
      last = point.position;
      row += table_.rows() / most_legs;
    }
    return median_of(legs) * static_cast<double>(legs.size());
  }

  void take_times() {
    const char* format_unit = columns_.format == TrackOptions::Format::euroc ? "ns"
                              : columns_.format                              ? "s"
                                                                             : "";
    const Times times =
        read_times(table_, *columns_.time, options_.table.time, {format_unit, rough_distance()});
    times_ns_.reserve(table_.rows());
    for (const long double time_ns : times.ns)
      times_ns_.push_back(std::isnan(time_ns) ? Track::no_time : std::llround(time_ns));
    assumptions_.push_back(times.assumption);
  }

  void take_coordinates() {
    coordinates_.emplace(table_, columns_, options_.coordinates);
    if (const std::string said = coordinates_->assumption(); !said.empty())
      assumptions_.push_back(said);
  }

  /// Beside degrees x 1e7, MAVLink and u-blox give millimetres, and others centimetres or metres.
  double height_scale_beside_integers(const PoseColumns::Column& column) const {
    constexpr double above_any_road = 9000;
    bool is_metres = true;
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      const double value = table_.number(row, column.index);
      if (value != std::floor(value) && !std::isnan(value)) return 1;
      is_metres = is_metres && !(std::abs(value) > above_any_road);
    }
    raise_warning(fmt::format("{}: column {} is taken to be in {}; set 'length_unit'",
                              table_.name(), in_quotes(column.title),
                              is_metres ? "metres" : "millimetres"));
    return is_metres ? 1 : 1e-3;
  }

  Cell length(Role role) const {
    const std::optional<double> scale = columns_.scale_of(role, options_.length_unit, "m");
    if (!scale && coordinates_ && coordinates_->unit() == TrackOptions::Coordinates::deg_e7)
      return {columns_[role].index, height_scale_beside_integers(columns_[role])};
    return {columns_[role].index, scale.value_or(1)};
  }

  void choose_position_cells() {
    if (columns_.has(Role::matrix)) {
      const Cell first = length(Role::matrix);
      for (std::size_t i = 0; i < 3; ++i) position_[i] = {*first.index + 4 * i + 3, first.scale};
      return;
    }
    const std::optional<Role> height = columns_.height();
    position_[2] = height ? length(*height) : Cell{{}, coordinates_ ? NAN : 0};
    if (coordinates_) return;
    position_[0] = length(Role::x);
    position_[1] = length(Role::y);
    if (axes_ != Axes::ned) return;
    // Titles that name a direction mean it, whatever the axes.
    if (columns_[Role::y].names_direction) std::swap(position_[0], position_[1]);
    if (height == Role::altitude || (height == Role::z && columns_[Role::z].names_direction))
      position_[2].scale *= -1;
  }

  /// To a navigator, "track" is the direction of travel, which changes all the time.
  void index_tracks() {
    const PoseColumns::Column& column = columns_[Role::track];
    for (std::size_t row = 0; row < table_.rows(); ++row)
      rows_by_track_[table_.cell(row, column.index)].push_back(row);
    const auto is_direction = [](const auto& entry) {
      const std::optional<double> value = to_number(entry.first);
      return entry.first.empty() || (value && std::abs(*value) <= 360);
    };
    const bool has_fractions = std::ranges::any_of(
        rows_by_track_, [](const auto& entry) { return entry.first.find('.') != npos; });
    is_one_track_ =
        rows_by_track_.size() < 2 ||
        (coordinates_ && column.doubt == 0 && std::ranges::all_of(rows_by_track_, is_direction) &&
         (has_fractions || rows_by_track_.size() > most_tracks_listed) &&
         std::ranges::adjacent_find(times_ns_, std::greater_equal{}) == times_ns_.end());
  }

  std::vector<std::size_t> rows_of(const TrackName& wanted) const {
    if (!wanted && is_one_track_) {
      std::vector<std::size_t> all(table_.rows());
      std::iota(all.begin(), all.end(), 0);
      return all;
    }
    if (!columns_.has(Role::track))
      throw InputError(table_.name() + ": 'track' has no effect without a column of that title");
    if (wanted && rows_by_track_.contains(*wanted)) return rows_by_track_.at(*wanted);
    std::vector<std::string> names;
    for (const auto& entry : rows_by_track_) {
      if (names.size() < most_tracks_listed) names.push_back(printable(entry.first));
    }
    throw InputError(fmt::format("{}: set 'track' to one of the tracks in it, such as: {}",
                                 table_.name(), joined(names, ", ")));
  }

  Track::Point point_in(std::size_t row) const {
    const std::array<double, 2> place =
        coordinates_ ? coordinates_->in(row)
                     : std::array{position_[0].in(table_, row), position_[1].in(table_, row)};
    Track::Point point{times_ns_.empty() ? Track::no_time : times_ns_[row],
                       {place[0], place[1], position_[2].in(table_, row)}};
    point.line = table_.line(row);
    if (std::isnan(place[0]) || std::isnan(place[1])) {
      point.position_is = Track::Reading::absent;
      point.position.x = point.position.y = 0;
    }
    return point;
  }

  /// As a flight does whose z points down.
  void warn_if_underground(const Track& track) const {
    double lowest = 0;
    double highest = -HUGE_VAL;
    for (const Track::Point& point : track.points) {
      lowest = std::min(lowest, point.position.z);
      highest = std::max(highest, point.position.z);
    }
    if (track.is_on_map || lowest > -1 || highest > std::min(1.0, -lowest / 4)) return;
    raise_warning(
        fmt::format("{}: its z is taken as up, so it stays below ground, by up to {:.3g} "
                    "m; set 'axes' to ned if z points down, or else to enu",
                    table_.name(), -lowest));
  }

  const TableFile& table_;
  TrackOptions options_;
  PoseColumns columns_;
  std::optional<Axes> axes_;  // as the user or the titles state them
  std::vector<std::string> assumptions_;
  std::vector<std::int64_t> times_ns_;
  std::optional<CoordinateReader> coordinates_;
  std::array<Cell, 3> position_;
  std::map<std::string_view, std::vector<std::size_t>> rows_by_track_;
  bool is_one_track_ = true;
};

}  // namespace

TrackReader open_pose_table(const TableFile& table, const TrackOptions& options) {
  return std::bind_front(&PoseReader::read, std::make_shared<const PoseReader>(table, options));
}

}  // namespace hilsense

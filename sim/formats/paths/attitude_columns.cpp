#include "sim/formats/paths/attitude_columns.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/paths/axes.h"

namespace hilsense {
namespace {

using Axes = TrackOptions::Axes;

class AttitudeReader {
 public:
  AttitudeReader(const TableFile& table, const PoseColumns& columns,
                 const std::vector<std::size_t>& rows, Track& track)
      : table_(table), columns_(columns), rows_(rows), track_(track) {}

  /// The column that stands for all of the attitude's, if there is one.
  std::optional<PoseTitle::Role> leading() const {
    for (const auto role : {PoseTitle::matrix, PoseTitle::qw, PoseTitle::yaw, PoseTitle::heading}) {
      if (columns_.has(role)) return role;
    }
    return std::nullopt;
  }

  Axes read(std::optional<Axes> axes, const std::optional<std::string>& angle_unit) {
    const PoseTitle::Role role = *leading();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::optional<Rotation> attitude = role == PoseTitle::matrix ? matrix_in(rows_[i])
                                               : role == PoseTitle::qw   ? quaternion_in(rows_[i])
                                                                         : take_angles(rows_[i]);
      track_.points[i].attitude = attitude.value_or(Rotation{});
      if (!attitude) track_.points[i].attitude_is = Track::Reading::absent;
      track_.has_attitude |= attitude.has_value();
    }
    if (role == PoseTitle::matrix) return axes ? *axes : detect_camera_axes(track_);
    if (!track_.has_attitude) return axes.value_or(Axes::enu);
    // Beside latitude and longitude, a yaw may count from east or, as a pilot's does, from north.
    const bool is_open = !axes && track_.is_on_map && role != PoseTitle::heading;
    choices_ = is_open ? std::vector{Axes::enu, Axes::ned} : std::vector{axes.value_or(Axes::enu)};
    if (!angles_.empty()) choose_scales(angle_unit);
    const Axes chosen = is_open ? axes_by_motion() : choices_[0];
    apply_angles(chosen);
    return chosen;
  }

 private:
  double part(std::size_t row, PoseTitle::Role role) const {
    return columns_.has(role) ? table_.number(row, columns_[role].index) : 0;
  }

  Rotation matrix_in(std::size_t row) const {
    const auto line = [&](std::size_t i) {
      const std::size_t first = columns_[PoseTitle::matrix].index + 4 * i;
      return Vec3{table_.number(row, first), table_.number(row, first + 1),
                  table_.number(row, first + 2)};
    };
    if (const auto rotation = rotation_of({line(0), line(1), line(2)}, unit_tolerance))
      return *rotation;
    throw table_.error(row,
                       "this is not a 3 x 4 pose by rows: its left three columns are no "
                       "rotation; set 'columns' if it is something else");
  }

  /// Motion capture writes zeros where it loses sight of the body.
  std::optional<Rotation> quaternion_in(std::size_t row) const {
    const Rotation q{{part(row, PoseTitle::qx), part(row, PoseTitle::qy), part(row, PoseTitle::qz)},
                     part(row, PoseTitle::qw)};
    if (const auto unit = unit_quaternion(q)) return unit;
    const double length = std::sqrt(dot(q.xyz, q.xyz) + q.w * q.w);
    if (!(length > 0)) return std::nullopt;
    throw table_.error(row,
                       fmt::format("its quaternion has length {:.4g}, not 1; set 'columns', or "
                                   "'attitude' to do without",
                                   length));
  }

  /// A roll or a pitch that is missing is the last one.
  std::optional<Rotation> take_angles(std::size_t row) {
    const Vec3 last = angles_.empty() ? Vec3{} : angles_.back();
    const Vec3 now{part(row, PoseTitle::roll), part(row, PoseTitle::pitch), part(row, *leading())};
    const auto known = [](double value, double fallback) {
      return std::isnan(value) ? fallback : value;
    };
    angles_.push_back({known(now.x, last.x), known(now.y, last.y), known(now.z, last.z)});
    return std::isnan(now.z) ? std::nullopt : std::optional(Rotation{});
  }

  void apply_angles(Axes axes) {
    // A heading turns clockwise from north, which is what yaw does in north, east, down.
    const bool is_compass = leading() == PoseTitle::heading && axes != Axes::ned;
    for (std::size_t i = 0; i < angles_.size(); ++i) {
      Vec3 rpy = per_axis_product(scales_, angles_[i]);
      // With a heading goes the pilot's pitch, which is positive with the nose up.
      if (is_compass) rpy = {rpy.x, -rpy.y, pi / 2 - rpy.z};
      track_.points[i].attitude = from_roll_pitch_yaw(rpy);
    }
  }

  /// The share of its travel in which the body faces forward.
  double fit_of(Axes axes) {
    apply_angles(axes);
    Track turned = track_;
    convert_axes(turned, axes);
    return forward_share(turned);
  }

  void choose_scales(const std::optional<std::string>& angle_unit) {
    const auto stated = [&](PoseTitle::Role role) {
      return columns_.has(role) ? columns_.scale_of(role, angle_unit, "rad") : std::nullopt;
    };
    const double yaw_scale = stated(*leading()) ? *stated(*leading()) : infer_scale();
    scales_ = {stated(PoseTitle::roll).value_or(yaw_scale),
               stated(PoseTitle::pitch).value_or(yaw_scale), yaw_scale};
  }

  /// The unit in which the body faces where it goes, or else the one in which its yaw wraps round.
  double infer_scale() {
    if (std::ranges::all_of(angles_, is_zero)) return 1;
    const auto best_fit = [&](double scale) {
      scales_ = scale * Vec3{1, 1, 1};
      double best = -1;
      for (const Axes axes : choices_) best = std::max(best, fit_of(axes));
      return best;
    };
    const double in_degrees = best_fit(radians_per_degree);
    const double in_radians = best_fit(1);
    double most = 0;
    double longest_leap = 0;
    for (std::size_t i = 0; i < angles_.size(); ++i) {
      most = std::max(most, std::abs(angles_[i].z));
      longest_leap = std::max(longest_leap, std::abs(angles_[i].z - angles_[i > 0 ? i - 1 : 0].z));
    }
    const bool fits =
        std::max(in_degrees, in_radians) >= 0.95 && std::abs(in_degrees - in_radians) >= 0.05;
    const bool must_be_degrees = most <= 360 && (longest_leap > 7 || std::abs(angles_[0].z) > 7);
    const bool must_be_radians = most < 6.3 && longest_leap > 5.8 && angles_.size() > 20;
    if (!fits && !must_be_degrees && !must_be_radians) {
      throw table_.error(rows_[0],
                         "its angles may be degrees or radians; set 'angle_unit', or title "
                         "them as in 'yaw [deg]'");
    }
    const bool is_degrees = fits ? in_degrees > in_radians : must_be_degrees;
    track_.assumptions.push_back(
        fmt::format("angles in {}, {}", is_degrees ? "degrees" : "radians",
                    fits ? "in which it faces where it goes" : "by their range"));
    return is_degrees ? radians_per_degree : 1;
  }

  Axes axes_by_motion() {
    constexpr double mostly = 0.7;
    const double from_east = fit_of(Axes::enu);
    const double from_north = fit_of(Axes::ned);
    if (from_north > mostly && from_north > from_east + 0.02) return Axes::ned;
    if (from_east <= mostly) {
      raise_warning(table_.name() +
                    ": its yaw is taken to count from east, but its motion does not "
                    "confirm that; set 'axes' to enu, or to ned if it counts from north");
    }
    return Axes::enu;
  }

  const TableFile& table_;
  const PoseColumns& columns_;
  const std::vector<std::size_t>& rows_;
  Track& track_;
  std::vector<Vec3> angles_;  // as they are written
  Vec3 scales_;
  std::vector<Axes> choices_;
};

}  // namespace

Axes read_attitudes(const TableFile& table, const PoseColumns& columns,
                    const std::vector<std::size_t>& rows, std::optional<Axes> axes,
                    const std::optional<std::string>& angle_unit, Track& track) {
  AttitudeReader reader(table, columns, rows, track);
  if (!reader.leading()) return axes.value_or(Axes::enu);
  try {
    return reader.read(axes, angle_unit);
  } catch (const InputError& problem) {
    // Columns that only look like an attitude do not keep the path from being followed.
    const PoseColumns::Column& column = columns[*reader.leading()];
    if (column.doubt <= PoseTitle::plain) throw;
    raise_warning(
        fmt::format("{}; column {} is not used", problem.what(), in_quotes(column.title)));
    track.has_attitude = false;
    return axes.value_or(Axes::enu);
  }
}

}  // namespace hilsense

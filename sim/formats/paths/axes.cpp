#include "sim/formats/paths/axes.h"

#include <Eigen/Geometry>

namespace hilsense {
namespace {

using Axes = TrackOptions::Axes;

/// The travel along each of the body's axes, as a share of the whole distance.
Vec3 travel_shares(const Track& track) {
  Vec3 travel;
  double distance = 0;
  const Track::Point* last = nullptr;
  for (const Track::Point& point : track.points) {
    if (point.position_is == Track::Reading::absent) continue;
    Vec3 step = point.position - (last != nullptr ? last : &point)->position;
    last = &point;
    if (track.is_on_map)
      step = {step.x * std::cos(point.position.y * radians_per_degree), step.y, 0};
    if (std::isnan(step.z)) step.z = 0;
    travel += point.attitude.inverse() * step;
    distance += norm(step);
  }
  return distance > 0 ? 1 / distance * travel : Vec3{1, 0, 0};
}

}  // namespace

std::optional<Rotation> rotation_of(const Mat3& matrix, double tolerance) {
  Eigen::Matrix3d m;
  m << matrix.x.x, matrix.x.y, matrix.x.z, matrix.y.x, matrix.y.y, matrix.y.z, matrix.z.x,
      matrix.z.y, matrix.z.z;
  if (!((m * m.transpose() - Eigen::Matrix3d::Identity()).norm() <= 2 * tolerance &&
        m.determinant() > 0))
    return std::nullopt;
  const Eigen::Quaterniond q = Eigen::Quaterniond(m).normalized();
  return Rotation{{q.x(), q.y(), q.z()}, q.w()};
}

std::optional<Rotation> unit_quaternion(const Rotation& q) {
  const double length = std::sqrt(dot(q.xyz, q.xyz) + q.w * q.w);
  if (!(std::abs(length - 1) <= unit_tolerance)) return std::nullopt;
  return Rotation{1 / length * q.xyz, q.w / length};
}

void convert_axes(Track& track, Axes axes) {
  if (axes == Axes::enu) {
    if (!track.is_on_map || track.has_attitude)
      track.assumptions.emplace_back("axes east, north, up");
    return;
  }
  const bool is_ned = axes == Axes::ned;
  const Rotation world =
      is_ned ? Rotation{{std::sqrt(0.5), std::sqrt(0.5), 0}, 0} : body_from_camera;
  const Rotation body = is_ned ? Rotation{{1, 0, 0}, 0} : body_from_camera;
  for (Track::Point& point : track.points) {
    if (!track.is_on_map) point.position = world * point.position;
    point.attitude = world * point.attitude * body.inverse();
  }
  track.assumptions.emplace_back(is_ned ? "axes north, east, down"
                                        : "camera axes: x right, y down, z forward");
}

double forward_share(const Track& track) { return travel_shares(track).x; }

Axes detect_camera_axes(const Track& track) {
  constexpr double clearly = 0.5;
  const Vec3 shares = travel_shares(track);
  if (shares.x > clearly && shares.x > shares.z) return Axes::enu;
  if (shares.z > clearly) return Axes::camera;
  throw InputError(
      track.source +
      ": its motion does not show whether x or z points forward; set 'axes' to enu or camera");
}

}  // namespace hilsense

#include "sim/plan/plants/walls.h"

#define BOOST_ALLOW_DEPRECATED_HEADERS  // Boost.Geometry 1.74 itself includes one
#include <boost/geometry/algorithms/intersects.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>

#include "sim/plan/scene/triangles.h"

namespace hilsense {
namespace {

using Triangle = std::array<Vec3, 3>;
using GroundPoint = boost::geometry::model::point<double, 2, boost::geometry::cs::cartesian>;
using GroundBox = boost::geometry::model::box<GroundPoint>;

std::pair<double, double> span_along(Vec3 axis, const Triangle& corners) {
  return std::minmax({dot(axis, corners[0]), dot(axis, corners[1]), dot(axis, corners[2])});
}

/// By the separating axis theorem, for a box that is centred on the origin.
bool box_meets(Vec3 half, const Triangle& corners) {
  const auto separates = [&](Vec3 axis) {
    const double reach = dot(half, Vec3{std::abs(axis.x), std::abs(axis.y), std::abs(axis.z)});
    const auto [low, high] = span_along(axis, corners);
    return low > reach || high < -reach;
  };
  const Triangle edges{corners[1] - corners[0], corners[2] - corners[1], corners[0] - corners[2]};
  for (const Vec3 side : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    const auto separates_across = [&](Vec3 edge) { return separates(cross(side, edge)); };
    if (separates(side) || std::ranges::any_of(edges, separates_across)) return false;
  }
  return !separates(cross(edges[0], edges[1]));
}

}  // namespace

struct Walls::Index {
  using Entry = std::pair<GroundBox, std::size_t>;

  std::vector<Triangle> triangles;
  boost::geometry::index::rtree<Entry, boost::geometry::index::linear<16>> tree;
};

Walls::Walls(const Scene& scene, const Geometry& geometry, Tables tables, Vec3 box_size,
             double height)
    : half_size_(0.5 * box_size), index_(std::make_unique<Index>()) {
  std::vector<Index::Entry> entries;
  for (const Body& body : std::span(tables[scene.bodies].first, scene.still)) {
    if (std::abs(body.centre.z - height) > body.radius + half_size_.z) continue;
    for_each_triangle(body, geometry, [&](std::size_t /*number*/, const Triangle& corners) {
      const auto [bottom, top] = span_along({0, 0, 1}, corners);
      if (bottom > height + half_size_.z || top < height - half_size_.z) return;
      const auto [west, east] = span_along({1, 0, 0}, corners);
      const auto [south, north] = span_along({0, 1, 0}, corners);
      entries.emplace_back(GroundBox{{west, south}, {east, north}}, entries.size());
      index_->triangles.push_back(corners);
    });
  }
  index_->tree = {entries.begin(), entries.end()};
}

Walls::~Walls() = default;

bool Walls::touch(Vec3 centre, double yaw) const {
  const double reach = std::hypot(half_size_.x, half_size_.y);
  const GroundBox around{{centre.x - reach, centre.y - reach},
                         {centre.x + reach, centre.y + reach}};
  const Rotation box_from_world = Rotation::about_up(-yaw);
  const auto meets = [&](const Index::Entry& entry) {
    Triangle corners = index_->triangles[entry.second];
    for (Vec3& corner : corners) corner = box_from_world * (corner - centre);
    return box_meets(half_size_, corners);
  };
  const auto& tree = index_->tree;
  return std::any_of(tree.qbegin(boost::geometry::index::intersects(around)), tree.qend(), meets);
}

}  // namespace hilsense

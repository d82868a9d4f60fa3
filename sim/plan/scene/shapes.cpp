#include "sim/plan/scene/shapes.h"

namespace hilsense {
namespace {

constexpr int sides_of_a_circle = 192;

/// A patch of a texture: its left, top, right and bottom.
using Patch = std::array<float, 4>;

/// The corners go round from the patch's bottom left.
void add_quad(Surface& surface, const std::array<Vec3, 4>& corners,
              const Patch& patch = {0, 0, 1, 1}) {
  const auto [left, top, right, bottom] = patch;
  for (const int corner : {0, 1, 2, 0, 2, 3}) surface.corners.push_back(corners.at(corner));
  surface.mappings.push_back({{left, right, right}, {bottom, bottom, top}});
  surface.mappings.push_back({{left, right, left}, {bottom, top, top}});
}

/// Turns an outline of (radius, 0, height) points, from the bottom up, about z. `normal_at(band,
/// corner)` may be zero, for a flat band.
template <class NormalAt>
Surface turned(const std::vector<Vec3>& outline, NormalAt normal_at) {
  Surface surface;
  const auto at = [&](std::size_t point, int side) {
    return Rotation::about_up(two_pi * (side % sides_of_a_circle) / sides_of_a_circle) *
           outline[point];
  };
  const auto u = [](int side) { return static_cast<float>(side) / sides_of_a_circle; };
  const auto v = [&](std::size_t point) {
    return 1 - static_cast<float>(point) / static_cast<float>(outline.size() - 1);
  };
  for (std::size_t i = 0; i + 1 < outline.size(); ++i) {
    for (int side = 0; side < sides_of_a_circle; ++side) {
      add_quad(surface, {at(i, side), at(i, side + 1), at(i + 1, side + 1), at(i + 1, side)},
               {u(side), v(i + 1), u(side + 1), v(i)});
      for (const Vec3* own : {&surface.corners.end()[-6], &surface.corners.end()[-3]}) {
        surface.normals.push_back({unit_or_zero(normal_at(i, own[0])),
                                   unit_or_zero(normal_at(i, own[1])),
                                   unit_or_zero(normal_at(i, own[2]))});
      }
    }
  }
  return surface;
}

}  // namespace

Surface box_surface(Vec3 edges) {
  Surface surface;
  const auto add_face = [&](Vec3 out, Vec3 up) {
    const Vec3 right = cross(up, out);
    const auto corner = [&](double across, double rise) {
      return per_axis_product(0.5 * edges, out + across * right + rise * up);
    };
    add_quad(surface, {corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)});
  };
  for (const double sign : {-1, 1}) {
    add_face({sign, 0, 0}, {0, 0, 1});
    add_face({0, sign, 0}, {0, 0, 1});
    add_face({0, 0, sign}, {0, 1, 0});
  }
  return surface;
}

Surface sphere_surface(double radius) {
  constexpr int rings = sides_of_a_circle / 2;
  std::vector<Vec3> outline{{0, 0, -radius}};
  for (int i = 1; i < rings; ++i)
    outline.push_back(radius * Vec3{std::sin(pi * i / rings), 0, -std::cos(pi * i / rings)});
  outline.push_back({0, 0, radius});
  return turned(outline, [](std::size_t /*band*/, Vec3 corner) { return corner; });
}

Surface cylinder_surface(double radius, double height) {
  return turned(
      {{0, 0, -height / 2}, {radius, 0, -height / 2}, {radius, 0, height / 2}, {0, 0, height / 2}},
      [](std::size_t band, Vec3 corner) {
        return band == 1 ? Vec3{corner.x, corner.y, 0} : Vec3{};
      });
}

Surface ground_surface(double edge) {
  Surface surface;
  const double half = edge / 2;
  add_quad(surface, {{{-half, -half, 0}, {half, -half, 0}, {half, half, 0}, {-half, half, 0}}});
  return surface;
}

}  // namespace hilsense

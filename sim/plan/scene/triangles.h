#pragma once

#include "kernels/rays/geometry.h"
#include "models/rays/scene.h"

namespace hilsense {

/// Calls `take(number, corners)` for each triangle of a body, in the frame of its platform.
template <class Take>
void for_each_triangle(const Body& body, const Geometry& geometry, Take take) {
  const Mat3 rows{widened(body.mesh_axes[0]), widened(body.mesh_axes[1]),
                  widened(body.mesh_axes[2])};
  const Mat3 adjugate =
      Mat3{cross(rows.y, rows.z), cross(rows.z, rows.x), cross(rows.x, rows.y)}.transposed();
  const double per_volume = 1 / determinant_of(rows);
  const Mesh& mesh = geometry.meshes[body.mesh];
  const auto corner = [&](std::size_t i) {
    return body.centre + per_volume * (adjugate * widened(mesh[i]));
  };
  for (std::size_t i = 0; i < mesh.size(); i += 3)
    take(i / 3, std::array{corner(i), corner(i + 1), corner(i + 2)});
}

}  // namespace hilsense

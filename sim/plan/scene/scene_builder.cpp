#include "sim/plan/scene/scene_builder.h"

#include <numeric>

#include "kernels/rays/body_tree_builder.h"
#include "sim/plan/scene/top_speed.h"

namespace hilsense {
namespace {

/// The most that it lengthens any vector, by Gershgorin's bound, which is exact without shear.
double greatest_stretch(const Mat3& matrix) {
  const Mat3 columns = matrix.transposed();
  double greatest = 0;
  for (const Vec3& column : {columns.x, columns.y, columns.z}) {
    const Vec3 row = columns * column;
    greatest = std::max(greatest, std::abs(row.x) + std::abs(row.y) + std::abs(row.z));
  }
  return std::sqrt(greatest);
}

float padded_radius(double radius) { return static_cast<float>(1.002 * radius + 0.01); }

/// It turns normals as the matrix turns surfaces, and is the inverse's transpose but for a factor.
Mat3 cofactors_of(const Mat3& m) { return {cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)}; }

FaceMapping with_gradients(FaceMapping mapping, const std::array<Vec3, 3>& corners) {
  const Vec3 first = corners[1] - corners[0];
  const Vec3 second = corners[2] - corners[0];
  const Vec3 normal = cross(first, second);
  const auto gradient = [&](const std::array<float, 3>& values) {
    return narrowed(1 / dot(normal, normal) *
                    ((values[1] - values[0]) * cross(second, normal) +
                     (values[2] - values[0]) * cross(normal, first)));
  };
  mapping.u_gradient = gradient(mapping.u);
  mapping.v_gradient = gradient(mapping.v);
  return mapping;
}

template <class Value>
Value entry_or_none(const std::vector<Value>& list, std::size_t i) {
  return list.empty() ? Value{} : list[i];
}

}  // namespace

void SceneBuilder::add(Thing thing, const std::string& platform, const Trajectory& trajectory) {
  ++uses_[thing.model.get()];
  Group& group = groups_[platform];
  group.trajectory = trajectory;
  group.things.push_back(std::move(thing));
}

std::size_t SceneBuilder::movers() const {
  std::size_t count = 0;
  for (const auto& [platform, group] : groups_)
    count += platform.empty() ? 0 : group.trajectory.fleet.members;
  return count;
}

std::size_t SceneBuilder::copied_triangles() const {
  std::size_t count = 0;
  for (const auto& [platform, group] : groups_) {
    for (const Thing& thing : group.things) {
      const bool is_copied = uses_.at(thing.model.get()) > 1 && !is_instance(thing, group);
      count += is_copied ? thing.model->triangles : 0;
    }
  }
  return count;
}

// A fleet's members share their merged mesh already, and a flattened thing has no inverse.
bool SceneBuilder::is_instance(const Thing& thing, const Group& group) const {
  const Mat3& matrix = thing.placement.matrix;
  return thing.model->is_worth_sharing() && uses_.at(thing.model.get()) > 1 &&
         (group.trajectory.fleet.members == 1 || group.things.size() == 1) &&
         std::abs(determinant_of(matrix)) > 1e-9 * std::pow(greatest_stretch(matrix), 3);
}

void SceneBuilder::coat(Body& body, std::span<const Thing> things) {
  body.first_material = materials_.add({});
  for (const Thing& thing : things) materials_.add(thing.coatings);
  body.has_cut_outs = std::ranges::any_of(materials_.from(body.first_material),
                                          [](const Material& own) { return own.alpha_cutoff > 0; });
}

// Corners are kept relative to the mesh's own centre, so a scene is as exact far from the origin as
// it is near it.
Body SceneBuilder::merged(std::span<const Thing> things, FaceParts parts, Geometry& geometry) {
  Extent extent;
  std::size_t triangles = 0;
  for (const Thing& thing : things) {
    triangles += thing.model->triangles;
    for (const Surface& surface : thing.model->mesh.surfaces) {
      for (const Vec3& corner : surface.corners) extent.include(thing.placement(corner));
    }
  }
  Body body{.mesh = static_cast<std::uint32_t>(geometry.meshes.size()), .centre = extent.centre()};
  Mesh mesh;
  std::vector<Face> faces;
  std::vector<FaceMapping> mappings;
  std::vector<Corners> normals;
  std::vector<Corners> colours;
  mesh.reserve(3 * triangles);
  faces.reserve(triangles);
  double radius = 0;
  for (std::uint32_t material = 0; const Thing& thing : things) {
    const Mat3 turn_of_normals = cofactors_of(thing.placement.matrix);
    for (const Surface& surface : thing.model->mesh.surfaces) {
      for (std::size_t i = 0; i < surface.corners.size() / 3; ++i) {
        std::array<Vec3, 3> corners;
        std::ranges::transform(std::span(surface.corners).subspan(3 * i, 3), corners.begin(),
                               thing.placement);
        const Vec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
        if (norm(normal) == 0) continue;
        for (const Vec3& corner : corners) {
          mesh.push_back(narrowed(corner - body.centre));
          radius = std::max(radius, norm(corner - body.centre));
        }
        faces.push_back({narrowed(unit(normal)), material});
        if (parts.mappings)
          mappings.push_back(with_gradients(entry_or_none(surface.mappings, i), corners));
        if (parts.colours) colours.push_back(entry_or_none(surface.colours, i));
        if (!parts.normals) continue;
        for (Float3& own : normals.emplace_back(entry_or_none(surface.normals, i)))
          own = unit_or_zero(turn_of_normals * widened(own));
      }
      ++material;
    }
  }
  body.radius = static_cast<float>(radius);
  body.half_size =
      narrowed(0.5 * (extent.high - extent.low) + (1e-4 * radius + 1e-4) * Vec3{1, 1, 1});
  body.faces = tables_.add(faces);
  body.mappings = tables_.add(mappings);
  body.normals = tables_.add(normals);
  body.colours = tables_.add(colours);
  if (!mesh.empty()) geometry.meshes.push_back(std::move(mesh));
  return body;
}

Body SceneBuilder::instance(const Thing& thing, Geometry& geometry) {
  const auto [prototype, is_first] = prototypes_.try_emplace(thing.model.get());
  if (is_first) {
    FaceParts parts;
    for (const Surface& surface : thing.model->mesh.surfaces) {
      parts = {parts.mappings || !surface.mappings.empty(),
               parts.normals || !surface.normals.empty(),
               parts.colours || !surface.colours.empty()};
    }
    prototype->second = merged(std::array{Thing{thing.model, {}, {}}}, parts, geometry);
  }
  const Mat3 adjugate = cofactors_of(thing.placement.matrix.transposed());
  const double per_volume = 1 / determinant_of(thing.placement.matrix);
  Body body = prototype->second;
  coat(body, {&thing, 1});
  body.centre = thing.placement(body.centre);
  body.radius = padded_radius(greatest_stretch(thing.placement.matrix) * body.radius);
  body.is_instance = true;
  body.mesh_axes = {narrowed(per_volume * adjugate.x), narrowed(per_volume * adjugate.y),
                    narrowed(per_volume * adjugate.z)};
  return body;
}

std::vector<Body> SceneBuilder::bodies_of(Group& group, Geometry& geometry) {
  std::vector<Body> bodies;
  std::vector<Thing> rest;
  for (Thing& thing : group.things) {
    if (is_instance(thing, group)) {
      bodies.push_back(instance(thing, geometry));
    } else {
      rest.push_back(std::move(thing));
    }
  }
  if (!rest.empty()) {
    FaceParts parts;
    for (const Thing& thing : rest) {
      for (const Coating& coating : thing.coatings) {
        parts = {parts.mappings || coating.pictures != Coating().pictures,
                 parts.normals || coating.material.has_vertex_normals,
                 parts.colours || coating.material.has_vertex_colours};
      }
    }
    Body& body = bodies.emplace_back(merged(rest, parts, geometry));
    coat(body, rest);
    body.radius = padded_radius(body.radius);
  }
  std::erase_if(bodies, [](const Body& body) { return body.faces.size == 0; });
  return bodies;
}

void SceneBuilder::add_still_tree(std::span<const Body> bodies, Scene& scene) {
  Extent extent;
  for (const Body& body : bodies) extent.include(body.centre);
  scene.still = static_cast<std::uint32_t>(bodies.size());
  scene.still_centre = bodies.empty() ? Vec3{} : extent.centre();
  std::vector<std::uint64_t> keys(bodies.size());
  std::iota(keys.begin(), keys.end(), 0);
  std::vector<Sphere> spheres(BodyTree{.count = scene.still}.all_spheres());
  float reach = 0;
  build_body_tree(keys.data(), scene.still, spheres.data(), reach, [&](std::uint32_t i) {
    constexpr float rounding = 1e-6F;
    const Float3 centre = narrowed(bodies[i].centre - scene.still_centre);
    return Sphere{centre, bodies[i].radius + rounding * norm(centre)};
  });
  scene.still_keys = tables_.add(keys);
  scene.still_spheres = tables_.add(spheres);
}

Scene SceneBuilder::finish(Geometry& geometry) {
  Scene scene;
  std::vector<Body> bodies = bodies_of(groups_[""], geometry);
  add_still_tree(bodies, scene);
  for (auto& [platform, group] : groups_) {
    if (platform.empty()) continue;
    const Table<Trajectory> trajectory = tables_.add(std::vector{group.trajectory});
    const auto speed = static_cast<float>(top_speed(group.trajectory, tables_.tables()));
    if (!group.trajectory.is_live()) scene.top_speed = std::max(scene.top_speed, speed);
    for (Body body : bodies_of(group, geometry)) {
      body.trajectory = trajectory;
      body.platform = group.trajectory.platform;
      body.top_speed = speed;
      for (; body.member < group.trajectory.fleet.members; ++body.member) bodies.push_back(body);
    }
  }
  scene.has_detail = std::ranges::any_of(materials_.from(0), [](const Material& own) {
    return own.coloured_maps > 0 || own.alpha_cutoff > 0;
  });
  scene.bodies = tables_.add(bodies);
  scene.materials = materials_.finish();
  return scene;
}

}  // namespace hilsense

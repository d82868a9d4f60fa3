#include "sim/tools/import/gazebo/visuals.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/plan/scene/shapes.h"
#include "sim/tools/import/gazebo/material.h"

namespace hilsense::gazebo {
namespace {

/// It leaves out one visual, where an InputError ends the import.
struct Unusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::shared_ptr<const SceneModel> shared(Surface surface) {
  return std::make_shared<SceneModel>(LoadedMesh{{std::move(surface)}, ""});
}

Shape primitive(const Model::Part& visual, std::string_view kind, Vec3 size,
                const Pose& offset = {}) {
  static const std::map<std::string_view, std::shared_ptr<const SceneModel>> units{
      {"box", shared(box_surface({1, 1, 1}))},
      {"sphere", shared(sphere_surface(0.5))},
      {"cylinder", shared(cylinder_surface(0.5, 1))},
      {"ground", shared(ground_surface(1))}};
  if (std::min({size.x, size.y, size.z}) < 1e-9)
    throw Unusable(fmt::format("a {} without size", kind));
  Shape shape{&visual, {}, visual.pose * offset, size, units.at(kind)};
  ImportedEntry& entry = shape.entry;
  if (kind == "box") entry.set("box", size);
  if (kind == "sphere") entry.set("sphere", size.x / 2);
  if (kind == "ground") entry.set("ground", size.x);
  if (kind == "cylinder")
    entry.set("cylinder", fmt::format("{{radius: {:.10g}, height: {:.10g}}}", size.x / 2, size.z));
  const Vec3 stretch{1, size.y / size.x, kind == "sphere" ? size.z / size.x : 1};
  if (kind != "box" && !is_zero(stretch - Vec3{1, 1, 1})) entry.set("scale", stretch);
  return shape;
}

Rotation turning_up_to(Vec3 normal) {
  const Vec3 axis = cross(Vec3{0, 0, 1}, normal);
  if (norm(axis) < 1e-12) return {};
  return Rotation::from_vector(std::atan2(norm(axis), normal.z) * unit(axis));
}

}  // namespace

Extent Shape::extent() const {
  Extent own;
  for (const Vec3& corner : surfaces->extent.corners())
    own.include(per_axis_product(scale, corner));
  return own;
}

/// Gazebo takes every mesh as z up, whatever the file says.
Shape Visuals::mesh_of(const Model::Part& visual, const Element& mesh, bool is_urdf) {
  const std::string uri = mesh.text(is_urdf ? "@filename" : "uri");
  const Resources::Found& found = importer_.resources.find(uri, mesh.folder());
  if (!found.path) throw Unusable("the mesh '" + uri + "'; " + found.sought);
  const std::string submesh = mesh.text("submesh/name");
  const auto [known, is_new] = meshes_.try_emplace({*found.path, submesh});
  try {
    if (is_new)
      known->second = std::make_shared<SceneModel>(files_.load(*found.path, UpAxis::z, submesh));
  } catch (const InputError& problem) {
    throw Unusable(std::string("the mesh ") + problem.what());
  }
  if (!known->second) throw Unusable("");  // as was said at its first use
  Shape shape{&visual,
              {},
              visual.pose,
              mesh.vector(is_urdf ? "@scale" : "scale").value_or(Vec3{1, 1, 1}),
              known->second};
  shape.entry.set_text("mesh", found.path->string());
  shape.entry.set("up", "z");
  if (!submesh.empty()) shape.entry.set_text("submesh", submesh);
  shape.entry.set_per_axis("scale", {shape.scale.x, shape.scale.y, shape.scale.z});
  if (is_zero(shape.scale)) throw Unusable("a mesh whose scale is zero");
  if (mesh.flag("submesh/center")) shape.pose = shape.pose * Pose{-1 * shape.extent().centre(), {}};
  return shape;
}

std::vector<Shape> Visuals::geometry_of(const Model::Part& visual, bool is_urdf) {
  const std::vector<Element> listed = visual.element["geometry"].children();
  if (listed.empty() || listed[0].kind() == "empty") return {};
  const Element& from = listed[0];
  const std::string_view kind = from.kind();
  const std::string at = is_urdf ? "@" : "";
  if (kind == "mesh") return {mesh_of(visual, from, is_urdf)};
  if (kind == "box")
    return {primitive(visual, kind, from.vector(at + "size").value_or(Vec3{1, 1, 1}))};
  if (kind == "ellipsoid")
    return {primitive(visual, "sphere", 2 * from.vector("radii").value_or(Vec3{1, 1, 1}))};
  if (kind == "plane") {
    std::vector<double> size = from.numbers("size", 2, 3);
    size.resize(2, 1);
    return {primitive(visual, "ground", {size[0], size[1], 1},
                      {{}, turning_up_to(from.vector("normal").value_or(Vec3{}))})};
  }
  if (kind != "sphere" && kind != "cylinder" && kind != "capsule")
    throw Unusable(fmt::format("a visual that is a {}", kind));
  const double width = 2 * from.number(at + "radius").value_or(kind == "capsule" ? 0.5 : 1);
  const double length = from.number(at + "length").value_or(1);
  const Vec3 ball{width, width, width};
  if (kind == "sphere") return {primitive(visual, kind, ball)};
  std::vector<Shape> shapes{primitive(visual, "cylinder", {width, width, length})};
  for (const double end : {-length / 2, length / 2}) {
    if (kind == "capsule") shapes.push_back(primitive(visual, "sphere", ball, {{0, 0, end}, {}}));
  }
  return shapes;
}

void Visuals::paint(Shape& shape, const Model& model) {
  const Look look = look_of(*shape.visual, model, importer_);
  const std::vector<Surface>& surfaces = shape.surfaces->mesh.surfaces;
  if (look.texture) {
    try {
      if (std::ranges::any_of(surfaces, [](const Surface& one) { return one.mappings.empty(); }))
        throw InputError("its mesh has no texture coordinates");
      files_.pictures.load(*look.texture);
      return shape.entry.set_text("texture", look.texture->string());
    } catch (const InputError& problem) {
      importer_.drop(shape.visual->element, std::string("its texture: ") + problem.what());
    }
  }
  const bool has_own = std::ranges::any_of(
      surfaces, [](const Surface& one) { return !!one.coating.pictures[Material::base]; });
  if (look.colour && !has_own) shape.entry.set("colour", *look.colour);
}

std::vector<Shape> Visuals::shapes_of(const Model& model) {
  std::vector<Shape> shapes;
  for (const Model::Part& visual : model.visuals) {
    try {
      if (visual.element.number("transparency") > 0.99) throw Unusable("a transparent visual");
      for (Shape& shape : geometry_of(visual, model.is_urdf)) {
        paint(shape, model);
        shapes.push_back(std::move(shape));
      }
    } catch (const Unusable& cause) {
      if (*cause.what() != 0) importer_.drop(visual.element, cause.what());
    }
    for (const Element& plugin : visual.element.children("plugin"))
      importer_.drop(plugin, "plugin " + in_quotes(plugin.name()));
  }
  return shapes;
}

std::optional<double> height_below(Vec3 point, const Shape& shape, const Pose& model_pose) {
  const Pose pose = model_pose * shape.pose;
  const Extent own = shape.extent();
  const Vec3 away = pose.position + pose.rotation * own.centre() - point;
  std::optional<double> highest;
  if (std::hypot(away.x, away.y) > norm(own.high - own.low) / 2) return highest;
  for (const Surface& surface : shape.surfaces->mesh.surfaces) {
    const auto corner = [&](std::size_t i) {
      return pose.position + pose.rotation * per_axis_product(shape.scale, surface.corners[i]) -
             point;
    };
    for (std::size_t i = 0; i < surface.corners.size(); i += 3) {
      const std::array c{corner(i), corner(i + 1), corner(i + 2)};
      const Vec3 areas{cross(c[1], c[2]).z, cross(c[2], c[0]).z, cross(c[0], c[1]).z};
      const double whole = areas.x + areas.y + areas.z;
      if (std::abs(whole) < 1e-12) continue;
      const Vec3 weights = 1 / whole * areas;
      const double rise = dot(weights, Vec3{c[0].z, c[1].z, c[2].z});
      if (std::min({weights.x, weights.y, weights.z}) > -1e-9 && rise <= 0)
        highest = std::max(highest, std::optional(point.z + rise));
    }
  }
  return highest;
}

}  // namespace hilsense::gazebo

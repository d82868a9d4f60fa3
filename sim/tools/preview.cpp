#include "sim/tools/preview.h"

#include <fmt/core.h>

#include "models/rays/shading.h"
#include "sim/base/errors.h"
#include "sim/plan/plan_description.h"
#include "sim/plan/scene/scene_settings.h"
#include "sim/plan/scene/triangles.h"
#include "sim/wire/topic_info.h"

namespace hilsense {
namespace {

/// `platforms` has their names by their numbers. A triangle gets the colour of its middle.
void add_meshes(const Scene& scene, const Geometry& geometry, Tables tables,
                const std::map<std::uint32_t, std::string>& platforms, v1::Preview& preview) {
  constexpr std::int64_t most_triangles = 10'000'000;
  std::map<std::uint32_t, v1::PreviewMesh*> meshes;
  std::int64_t triangles = 0;
  for (const Body& body : tables[scene.bodies]) {
    if (body.member > 0) continue;
    if ((triangles += body.faces.size) > most_triangles)
      throw InputError(fmt::format("a scene of over {} triangles cannot be shown", most_triangles));
    v1::PreviewMesh*& mesh = meshes[body.platform];
    if (mesh == nullptr) mesh = preview.add_meshes();
    if (body.platform != 0) mesh->set_platform(platforms.at(body.platform));
    for_each_triangle(body, geometry, [&](std::size_t number, const std::array<Vec3, 3>& corners) {
      const std::array floats{narrowed(corners[0]), narrowed(corners[1]), narrowed(corners[2])};
      mesh->mutable_corners()->append(reinterpret_cast<const char*>(floats.data()), sizeof floats);
      SurfaceHit hit{
          {0, static_cast<std::uint32_t>(number), 1.0F / 3, 1.0F / 3}, &body, nullptr, {}};
      hit.material =
          &tables[scene.materials][body.first_material + tables[body.faces][hit.triangle].material];
      const Float3 colour = Look::of(hit, 0, tables).colour;
      for (const float share : {colour.x, colour.y, colour.z})
        mesh->mutable_colours()->push_back(
            static_cast<char>(std::lround(255 * srgb_from_linear(share))));
    });
  }
}

void add_platform(const std::string& name, const Trajectory& trajectory, Tables tables,
                  v1::Preview& preview) {
  constexpr std::uint32_t most_members = 100;
  constexpr int points = 2000;
  v1::PreviewPlatform& platform = *preview.add_platforms();
  platform.set_name(name);
  if (trajectory.is_live()) return void(*platform.add_poses() = mount_of(trajectory.place));
  for (std::uint32_t member = 0; member < std::min(trajectory.fleet.members, most_members);
       ++member) {
    const Motion start = trajectory.at(0, member, tables);
    *platform.add_poses() = mount_of({start.position, start.world_from_body});
  }
  const Rows<Knot<3>> knots = tables[trajectory.spline.positions];
  const double lap_s =
      trajectory.angular_rate != 0 ? two_pi / std::abs(trajectory.angular_rate) : 60;
  const double length_s = (knots.size > 0 ? knots[knots.size - 1].time_s : lap_s) +
                          trajectory.lead_in.still_s + trajectory.lead_in.ramp_s;
  for (int i = 0; i <= points; ++i) {
    for (const double value : to_array(trajectory.at(length_s * i / points, 0, tables).position))
      platform.add_path(value);
  }
}

}  // namespace

v1::Preview preview_of(const Plan& plan) {
  v1::Preview preview;
  *preview.mutable_run() = describe_plan(plan);
  std::map<std::uint32_t, std::string> names;
  for (const auto& [name, platform] : plan.platforms) {
    names[platform.trajectory.platform] = name;
    add_platform(name, platform.trajectory, plan.tables.tables(), preview);
  }
  add_meshes(plan.scene, plan.geometry, plan.tables.tables(), names, preview);
  return preview;
}

v1::Preview preview_of_scene(Node items) {
  items.key = "scene";
  const Node document{Node::Kind::map, "", "", {items}, items.location};
  std::map<std::uint32_t, std::string> names;
  std::map<std::string, std::uint32_t> numbers;
  const auto number_platform = [&](Section& /*item*/, const std::string& name) {
    Trajectory trajectory;
    trajectory.platform = numbers.emplace(name, numbers.size() + 1).first->second;
    names[trajectory.platform] = name;
    return trajectory;
  };
  Reader reader;
  Section world = reader.root(document);
  TableBuilder tables;
  Geometry geometry;
  const Scene scene = read_scene(world, number_platform, tables, geometry);
  reader.finish();
  v1::Preview preview;
  add_meshes(scene, geometry, tables.tables(), names, preview);
  return preview;
}

}  // namespace hilsense

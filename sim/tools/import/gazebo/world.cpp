#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/gazebo.h"

namespace hilsense::gazebo {
namespace {

void carry_origin(const Element& place, Importer& importer) {
  ImportedEntry& world = importer.imported.world;
  importer.latitude_deg = place.number("latitude_deg").value_or(0);
  world.set("origin.latitude", fmt::format("{}", importer.latitude_deg));
  world.set("origin.longitude", fmt::format("{}", place.number("longitude_deg").value_or(0)));
  world.set("origin.altitude", place.number("elevation").value_or(0));
  if (const std::string surface = place.text("surface_model");
      !surface.empty() && surface != "EARTH_WGS84")
    importer.drop(place["surface_model"], "the surface " + in_quotes(surface));
  if (const std::string axes = place.text("world_frame_orientation");
      !axes.empty() && axes != "ENU")
    importer.drop(place["world_frame_orientation"], "the axes " + in_quotes(axes));
  if (const double heading = place.number("heading_deg").value_or(0); heading != 0) {
    importer.enu_from_world.rotation = Rotation::about_up(heading * radians_per_degree);
    importer.remark(place["heading_deg"],
                    fmt::format("the world is turned by {:g} deg, so that x is east", heading));
  }
}

void carry_fields(const Element& from, Importer& importer) {
  ImportedEntry& world = importer.imported.world;
  const Rotation& turn = importer.enu_from_world.rotation;
  // With a place on the map, Gazebo too looks the field up.
  const std::optional<Vec3> field = from.vector("magnetic_field");
  if (field && !from["spherical_coordinates"] && norm(*field) < 1e-3) {
    world.set("magnetic_field.east", field->x);
    world.set("magnetic_field.north", field->y);
    world.set("magnetic_field.down", -field->z);
  } else if (field && !from["spherical_coordinates"]) {
    importer.drop(from["magnetic_field"], "a magnetic field that cannot be in tesla");
  }
  if (const auto wind = from.vector("wind/linear_velocity"); wind && !is_zero(*wind))
    world.set("wind.velocity", turn * *wind);
  if (const auto gravity = from.vector("gravity");
      gravity && norm(*gravity - Vec3{0, 0, -9.8}) > 0.05)
    importer.drop(from["gravity"], "gravity other than the Earth's");
}

void carry_sky(const Element& scene, ImportedEntry& world) {
  if (const auto ambient = scene.colour("ambient"))
    world.set("sun.ambient", dot(*ambient, Vec3{1, 1, 1}) / 3);
  if (const auto sky = scene.colour("background")) world.set("sky", *sky);
  for (const char* key : {"grid", "origin_visual"}) scene[key].mark_read();
}

}  // namespace

void carry_world(const Element& world, Importer& importer) {
  if (std::exchange(importer.has_world, true)) throw world.error("only one world can be imported");
  if (world["spherical_coordinates"]) carry_origin(world["spherical_coordinates"], importer);
  carry_fields(world, importer);
  carry_sky(world["scene"], importer.imported.world);
  // Gazebo's own systems and window have no part in what the world is like.
  const std::set<std::string_view> elsewhere{"model", "include", "light",   "frame",
                                             "state", "gui",     "physics", "atmosphere"};
  for (const Element& part : world.children()) {
    const bool is_system = part.kind() == "plugin" && part.name().find("::systems::") != npos &&
                           part.children().size() <= 1;
    if (elsewhere.contains(part.kind()) || is_system) part.mark_read();
  }
  importer.drop_unread(world, "world");
}

void carry_light(const Element& light, const Pose& pose, Importer& importer) {
  const Vec3 toward = (importer.enu_from_world * pose).rotation *
                      (-1 * light.vector("direction").value_or(Vec3{0, 0, -1}));
  if (light.text("@type") != "directional" || is_zero(toward) ||
      std::exchange(importer.has_sun, true))
    return importer.drop(light,
                         "the light " + in_quotes(light.name()) + "; one sun lights the scene");
  ImportedEntry& world = importer.imported.world;
  const auto degrees = [](double angle) {
    return fmt::format("{:.6g} deg", angle / radians_per_degree);
  };
  world.set("sun.azimuth", degrees(std::atan2(toward.y, toward.x)));
  world.set("sun.elevation", degrees(std::atan2(toward.z, std::hypot(toward.x, toward.y))));
}

}  // namespace hilsense::gazebo

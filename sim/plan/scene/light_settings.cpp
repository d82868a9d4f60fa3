#include "sim/plan/scene/light_settings.h"

#include <fmt/core.h>

#include "sim/formats/config/common_settings.h"
#include "sim/plan/scene/coating_settings.h"

namespace hilsense {
namespace {

Float3 read_light(Section& source, const char* help, double fallback) {
  const auto brightness = source.optional_number({"brightness", help, "", {0, 1e9}});
  return static_cast<float>(brightness.value_or(fallback)) *
         read_colour(source, "colour", "Colour as sRGB red, green and blue; if absent, white")
             .value_or(Float3{1, 1, 1});
}

Lamp read_lamp(Section& section, const PlatformFinder& find_platform) {
  Lamp lamp;
  lamp.mount = read_pose(section, "the world frame, or in its platform's frame");
  lamp.light =
      read_light(section, "Brightness of a white surface that faces the lamp from 1 m away", 0);
  section.require("brightness");
  lamp.radius = static_cast<float>(
      section.number({"radius",
                      "Surfaces within this distance, such as its housing, cast no shadow",
                      "m",
                      {1e-3, 1e3}},
                     0.05));
  const auto cone = section.optional_number(
      {"cone",
       "Full angle of a spotlight's beam around its forward axis; if absent, it shines all round",
       "rad",
       {1e-2, two_pi}});
  const double soft_edge = section.number(
      {"soft_edge", "The outer fraction of that angle over which the light fades", "", {0, 1}},
      0.25);
  section.only_with("soft_edge", cone.has_value(), "'cone'");
  if (cone) {
    const double fade = std::cos(*cone / 2 * (1 - soft_edge)) - std::cos(*cone / 2);
    lamp.cos_of_edge = static_cast<float>(std::cos(*cone / 2));
    lamp.fade_per_cosine = static_cast<float>(1 / std::max(fade, 1e-7));
  }
  const auto platform = section.text(
      {"platform", "The platform that the lamp moves with; each member of a fleet gets one"});
  if (platform) lamp.trajectory = find_platform(section, *platform).value_or(Trajectory{});
  return lamp;
}

}  // namespace

Daylight read_daylight(Section& world) {
  constexpr float albedo_of_fog = 0.7F;
  Section sun = world.child({"sun", "The main light source for cameras"});
  const double azimuth =
      sun.number({"azimuth", "Azimuth of the sun, counter-clockwise from east", "rad"}, -2.2);
  const double elevation = sun.number(
      {"elevation", "Elevation of the sun above the horizon", "rad", {-pi / 2, pi / 2}}, 0.9);
  const auto ambient = static_cast<float>(sun.number(
      {"ambient",
       "Ambient light, which reaches every surface; `lighting: bounce` takes the sky's instead",
       "",
       {0, 1}},
      0.3));
  const Float3 sunlight = read_light(
      sun, "Brightness of a white surface that faces the sun; if absent, 1 minus `ambient`",
      1 - ambient);
  const Float3 sky =
      read_colour(world, "sky", "Sky colour as sRGB red, green and blue; if absent, pale blue")
          .value_or(linear_from_srgb(Float3{0.62F, 0.78F, 0.95F}));
  // Visibility is the distance over which 5% of the light gets through.
  const auto visibility = world.optional_number(
      {"visibility",
       "Visibility in fog, for lidars and cameras: the distance at which 5% of the light remains",
       "m",
       {0, 1e6, true}});
  return {direction_toward(static_cast<float>(azimuth), static_cast<float>(elevation)),
          sunlight,
          ambient,
          sky,
          albedo_of_fog * (sunlight + Float3{ambient, ambient, ambient}),
          visibility ? static_cast<float>(std::log(20) / *visibility) : 0};
}

std::vector<Lamp> read_lamps(Section& world, const PlatformFinder& find_platform) {
  constexpr std::size_t most_lamps = 1000;
  std::vector<Lamp> lamps;
  for (Section& section : world.items(
           {"lamps", "List of point lights, for cameras with `lighting: shadows` or `bounce`"})) {
    Lamp lamp = read_lamp(section, find_platform);
    if (lamps.size() + lamp.trajectory.fleet.members > most_lamps)
      section.give_up(fmt::format("there may be {} lamps at most", most_lamps));
    for (; lamp.member < lamp.trajectory.fleet.members; ++lamp.member) lamps.push_back(lamp);
  }
  return lamps;
}

}  // namespace hilsense

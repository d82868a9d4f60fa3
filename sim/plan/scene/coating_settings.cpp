#include "sim/plan/scene/coating_settings.h"

namespace hilsense {

std::optional<Float3> read_colour(Section& section, const std::string& key,
                                  const std::string& help) {
  const Float3 srgb = narrowed(section.per_axis({key, help, "", {0, 1}}));
  return section.has(key) ? std::optional(linear_from_srgb(srgb)) : std::nullopt;
}

CoatingSettings::CoatingSettings(Section& entry, PictureFiles& pictures) : entry_(entry) {
  constexpr Range shares{0, 1};
  given_.reflectivity = static_cast<float>(entry.number(
      {"reflectivity", "Reflectivity for lidars; with a texture, the mean over it", "", shares},
      0.5));
  given_.radar_reflectivity = static_cast<float>(
      entry.number({"radar_reflectivity",
                    "Radar cross-section per square metre of surface, seen head-on",
                    "",
                    {0, 1e6}},
                   1));
  given_.label = static_cast<std::uint32_t>(entry.whole_number(
      {"label", "Class label in label images and lidar points; the sky has label 0", "", {0, 255}},
      1));
  colour_ =
      read_colour(entry, "colour",
                  "Colour as sRGB red, green and blue; if absent, the mesh's own colour, or grey");
  const auto file =
      entry.file({"texture", "An image file to use as the texture, replacing the mesh's own"});
  given_.texture_repeats =
      static_cast<float>(entry.number({"texture_repeat",
                                       "How many times the texture repeats in each direction",
                                       "",
                                       {0, 1e6, true}},
                                      1));
  entry.only_with("texture_repeat", entry.has("texture"), "'texture'");
  if (file) entry.guard("texture", [&] { texture_ = pictures.load(*file); });
  alpha_cutoff_ = entry.optional_number({"alpha_cutoff",
                                         "Rays pass where the alpha is below this, so 0 makes it "
                                         "solid; if absent, the mesh's own, or 0.5",
                                         "", shares});
  metallic_ = entry.optional_number(
      {"metallic", "1 for a metal; if absent, the mesh's own, or 0", "", shares});
  roughness_ = entry.optional_number(
      {"roughness", "From 0 for a mirror to 1 for matte; if absent, the mesh's own, or 1", "",
       shares});
  emission_ = read_colour(
      entry, "emissive",
      "Colour of the light that it gives off, as sRGB; if absent, the mesh's own, or none");
  emissive_strength_ = static_cast<float>(
      entry.number({"emissive_strength", "A factor on that light", "", {0, 1e9}}, 1));
}

Coating CoatingSettings::on(const Surface& surface) const {
  Coating coating = surface.coating;
  Material& material = coating.material;
  material.reflectivity = given_.reflectivity;
  material.radar_reflectivity = given_.radar_reflectivity;
  material.label = given_.label;
  if (!surface.has_colour) material.colour = linear_from_srgb(Float3{0.7F, 0.7F, 0.7F});
  if (texture_ && surface.mappings.empty()) {
    entry_.error("texture", "the mesh has no texture coordinates");
  } else if (texture_) {
    coating.pictures = {texture_, nullptr, nullptr, texture_};
    coating.opacity = 1;
    material.maps = {};
    material.colour = {1, 1, 1};
    material.emission = {};
    material.alpha_cutoff = Coating::usual_cutoff;
    material.texture_repeats = given_.texture_repeats;
  }
  material.colour = colour_.value_or(material.colour);
  material.alpha_cutoff = static_cast<float>(alpha_cutoff_.value_or(material.alpha_cutoff));
  material.metallic = static_cast<float>(metallic_.value_or(material.metallic));
  material.roughness = static_cast<float>(roughness_.value_or(material.roughness));
  material.emission = emissive_strength_ * emission_.value_or(material.emission);
  material.has_vertex_normals = !surface.normals.empty();
  material.has_vertex_colours = !surface.colours.empty() && !texture_ && !colour_;
  return coating;
}

}  // namespace hilsense

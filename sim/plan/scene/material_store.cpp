#include "sim/plan/scene/material_store.h"

namespace hilsense {

Table<float> MaterialStore::values_of_codes(bool is_srgb) {
  const auto [stored, is_new] = values_.try_emplace(is_srgb);
  if (!is_new) return stored->second;
  std::vector<float> values(256);
  for (std::size_t code = 0; code < values.size(); ++code) {
    const float share = static_cast<float>(code) / 255;
    values[code] = is_srgb ? linear_from_srgb(share) : share;
  }
  return stored->second = tables_.add(values);
}

Table<MipLevel> MaterialStore::mipmaps_of(const std::shared_ptr<const Picture>& picture,
                                          bool is_srgb) {
  const auto [stored, is_new] = mipmaps_.try_emplace({picture, is_srgb});
  if (!is_new) return stored->second;
  std::vector<MipLevel> levels;
  Picture smaller;
  for (const Picture* level = picture.get();; level = &(smaller = level->halved(is_srgb))) {
    levels.push_back({tables_.add(level->texels), level->width, level->height()});
    if (level->texels.size() == 1) return stored->second = tables_.add(levels);
  }
}

std::uint32_t MaterialStore::add(std::span<const Coating> coatings) {
  const auto first = static_cast<std::uint32_t>(materials_.size());
  for (const Coating& coating : coatings) {
    Material& material = materials_.emplace_back(coating.material);
    const Picture* mask = coating.pictures[Material::opacity].get();
    const float least_opacity = coating.opacity * (mask != nullptr ? mask->least_alpha : 1);
    const bool has_holes = least_opacity < material.alpha_cutoff;
    material.alpha_cutoff = has_holes ? material.alpha_cutoff / coating.opacity : 0;
    for (int map = 0; map < (has_holes ? Material::all_maps : Material::opacity); ++map) {
      if (!coating.pictures.at(map)) continue;
      material.maps.at(map).levels = mipmaps_of(coating.pictures.at(map), map != Material::finish);
      material.maps.at(map).values = values_of_codes(map != Material::finish);
      if (map != Material::opacity) material.coloured_maps = map + 1;
    }
    const Texture& base = material.maps[Material::base];
    if (!base.exists()) continue;
    material.mean_luminance =
        luminance_of(base.colour_at({}, static_cast<int>(base.levels.size - 1), tables_.tables()));
  }
  return first;
}

}  // namespace hilsense

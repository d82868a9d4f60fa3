// Assimp misreads the extensions of glTF without a word, so a file is first rewritten without them.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace hilsense::gltf {

/// Which of a mesh's coordinates a texture takes, and how it moves them.
struct TexturePlacement {
  unsigned set = 0;
  std::array<double, 2> offset{0, 0};
  double rotation = 0;
  std::array<double, 2> scale{1, 1};

  std::array<double, 2> moved(double u, double v) const;
};

/// The defaults are those of a mesh without a material, which is matte.
struct MaterialFacts {
  TexturePlacement placement;  // of its first texture, which the others follow
  float metallic = 0;
  float roughness = 1;
  float emissive_strength = 1;
  float alpha_cutoff = 0;
};

struct Plain {
  /// It has a node for each instance, attributes of floats, and its images' names decoded.
  std::string glb;
  /// By the name that each now has.
  std::map<std::string, MaterialFacts> materials;
};

/// Nothing for a file of glTF 1. Throws InputError with the cause alone.
std::optional<Plain> make_plain(std::string_view bytes, const std::filesystem::path& folder);

}  // namespace hilsense::gltf

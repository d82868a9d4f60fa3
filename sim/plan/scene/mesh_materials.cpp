#include "sim/plan/scene/mesh_materials.h"

#include <assimp/scene.h>
#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/locate.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

/// By Material::Map. Assimp has no name for glTF's metallic-roughness texture.
constexpr std::array assimp_maps{aiTextureType_DIFFUSE, aiTextureType_EMISSIVE,
                                 aiTextureType_UNKNOWN, aiTextureType_OPACITY};

Wrap wrap_of(aiTextureMapMode mode) {
  if (mode == aiTextureMapMode_Mirror) return Wrap::mirror;
  return mode == aiTextureMapMode_Clamp ? Wrap::clamp : Wrap::repeat;
}

/// A mask without an alpha channel is opaque where it is white.
std::shared_ptr<const Picture> as_mask(const std::shared_ptr<const Picture>& picture) {
  if (picture->least_alpha < 1) return picture;
  std::vector<Texel> texels = picture->texels;
  for (Texel& texel : texels) texel.alpha = texel.green;
  return std::make_shared<const Picture>(std::move(texels), picture->width);
}

}  // namespace

MeshMaterials::MeshMaterials(const aiScene& scene, std::filesystem::path path,
                             PictureFiles& pictures, std::map<std::string, gltf::MaterialFacts> own)
    : scene_(scene), path_(std::move(path)), pictures_(pictures), own_(std::move(own)) {}

const gltf::MaterialFacts& MeshMaterials::facts_of(unsigned material) {
  return own_[scene_.mMaterials[material]->GetName().C_Str()];
}

// Gazebo's models keep theirs in a folder beside that of the mesh, or in a model beside theirs.
std::filesystem::path MeshMaterials::texture_file(const std::string& name) const {
  const std::filesystem::path named =
      locate(path_.parent_path(), replaced(name, "model://", "../../"));
  const std::filesystem::path kept =
      locate(path_.parent_path(), "../materials/textures/" + named.filename().string());
  std::error_code problem;
  return !exists(named, problem) && exists(kept, problem) ? kept : named;
}

std::shared_ptr<const Picture> MeshMaterials::picture_named(const char* name) {
  const aiTexture* inside = scene_.GetEmbeddedTexture(name);
  if (inside == nullptr) return pictures_.load(texture_file(name));
  std::shared_ptr<const Picture>& picture = embedded_[inside];
  if (!picture)
    picture = decode_picture({reinterpret_cast<const char*>(inside->pcData), inside->mWidth});
  return picture;
}

std::shared_ptr<const Picture> MeshMaterials::mask_of(
    const std::shared_ptr<const Picture>& picture) {
  std::shared_ptr<const Picture>& mask = masks_[picture.get()];
  if (!mask) mask = as_mask(picture);
  return mask;
}

void MeshMaterials::coat(Surface& surface, unsigned material, std::vector<std::string>& warnings) {
  const aiMaterial& given = *scene_.mMaterials[material];
  const bool is_gltf = lower_case(path_.extension().string()).starts_with(".gl");
  Coating& coating = surface.coating;
  Material& made = coating.material;
  for (std::size_t map = 0; map < assimp_maps.size() && !surface.mappings.empty(); ++map) {
    aiString name;
    std::array<aiTextureMapMode, 3> modes{};
    if ((map == Material::finish && !is_gltf) ||
        given.GetTexture(assimp_maps.at(map), 0, &name, nullptr, nullptr, nullptr, nullptr,
                         modes.data()) != AI_SUCCESS)
      continue;
    try {
      const std::shared_ptr<const Picture> picture = picture_named(name.C_Str());
      const bool is_mask = map == Material::opacity && picture != coating.pictures[Material::base];
      coating.pictures.at(map) = is_mask ? mask_of(picture) : picture;
      made.maps.at(map).wraps = {wrap_of(modes[0]), wrap_of(modes[1])};
    } catch (const InputError& problem) {
      warnings.push_back(fmt::format("its texture {} is left out: {}", in_quotes(name.C_Str()),
                                     printable(problem.what())));
    }
  }
  if (!coating.pictures[Material::opacity]) coating.take_from_base(Material::opacity);
  aiColor4D colour;
  surface.has_colour = given.Get(AI_MATKEY_COLOR_DIFFUSE, colour) == AI_SUCCESS;
  made.colour = {colour.r, colour.g, colour.b};
  aiColor3D glow;
  given.Get(AI_MATKEY_COLOR_EMISSIVE, glow);
  const gltf::MaterialFacts& facts = facts_of(material);
  made.emission = facts.emissive_strength * Float3{glow.r, glow.g, glow.b};
  made.metallic = facts.metallic;
  made.roughness = facts.roughness;
  made.alpha_cutoff = is_gltf ? facts.alpha_cutoff : Coating::usual_cutoff;
  if (is_gltf) {
    coating.opacity = colour.a;
    return;
  }
  // Only glTF multiplies them all. Elsewhere a texture replaces the vertex colours, and either
  // replaces the colour.
  if (coating.pictures[Material::base]) surface.colours.clear();
  if (!coating.pictures[Material::emissive] && norm(made.emission) > 0)
    coating.take_from_base(Material::emissive);
  for (Corners& corners : surface.colours) {
    for (Float3& corner : corners) corner = linear_from_srgb(corner);
  }
  if (!coating.pictures[Material::base] && surface.colours.empty()) return;
  made.colour = {1, 1, 1};
  surface.has_colour = true;
}

}  // namespace hilsense

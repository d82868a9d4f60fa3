#pragma once

#include "sim/formats/gltf/plain.h"
#include "sim/plan/scene/surface.h"

struct aiScene;
struct aiTexture;

namespace hilsense {

/// The materials of a mesh file that Assimp has read.
class MeshMaterials {
 public:
  /// `own` is what Assimp misses of a glTF file.
  MeshMaterials(const aiScene& scene, std::filesystem::path path, PictureFiles& pictures,
                std::map<std::string, gltf::MaterialFacts> own);

  const gltf::MaterialFacts& facts_of(unsigned material);
  /// Once the surface has all of its triangles.
  void coat(Surface& surface, unsigned material, std::vector<std::string>& warnings);

 private:
  std::filesystem::path texture_file(const std::string& name) const;
  std::shared_ptr<const Picture> picture_named(const char* name);
  std::shared_ptr<const Picture> mask_of(const std::shared_ptr<const Picture>& picture);

  const aiScene& scene_;
  std::filesystem::path path_;
  PictureFiles& pictures_;
  std::map<std::string, gltf::MaterialFacts> own_;
  std::map<const aiTexture*, std::shared_ptr<const Picture>> embedded_;
  std::map<const Picture*, std::shared_ptr<const Picture>> masks_;
};

}  // namespace hilsense

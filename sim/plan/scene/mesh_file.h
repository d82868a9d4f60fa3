#pragma once

#include <optional>
#include <string>

#include "sim/plan/scene/surface.h"

namespace hilsense {

struct LoadedMesh {
  std::vector<Surface> surfaces;
  std::string assumptions;
  std::vector<std::string> warnings{};
};

enum class UpAxis { z, y };

/// A file as Assimp has read it.
struct ParsedMesh;

class MeshFiles {
 public:
  /// glTF, GLB, OBJ, STL, PLY or DAE, turned so that z is up. Throws InputError naming the file.
  /// With a `submesh`, it has only the nodes and meshes of that name.
  LoadedMesh load(const std::filesystem::path& path, std::optional<UpAxis> up,
                  const std::string& submesh = "");

  PictureFiles pictures;

 private:
  std::shared_ptr<ParsedMesh> latest_;  // kept for its other submeshes
};

}  // namespace hilsense

// A thing in the scene, as it comes from a file or a shape and before it is placed.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/rays/scene.h"

namespace hilsense {

struct Picture {
  Picture() = default;
  Picture(std::vector<Texel> rows, std::int32_t row_length);

  std::int32_t height() const { return static_cast<std::int32_t>(texels.size()) / width; }
  /// Averaged in linear light, with each colour weighted by its alpha.
  Picture halved(bool is_srgb) const;

  std::vector<Texel> texels;
  std::int32_t width = 0;
  float least_alpha = 1;
};

/// A material whose pictures are not yet in the tables.
struct Coating {
  static constexpr float usual_cutoff = 0.5F;

  void take_from_base(Material::Map map) {
    pictures.at(map) = pictures[Material::base];
    material.maps.at(map) = material.maps[Material::base];
  }

  Material material;
  std::array<std::shared_ptr<const Picture>, Material::all_maps> pictures;
  float opacity = 1;  // a factor on the alpha
};

/// Triangles that look alike. Each list after the first has one for each triangle, or none.
struct Surface {
  std::vector<Vec3> corners;  // three for each triangle
  std::vector<FaceMapping> mappings{};
  std::vector<Corners> normals{};  // zero where there is none
  std::vector<Corners> colours{};
  Coating coating{};
  bool has_colour = false;
};

inline Float3 unit_or_zero(Vec3 v) { return std::isnormal(norm(v)) ? narrowed(unit(v)) : Float3{}; }

struct LoadedMesh {
  std::vector<Surface> surfaces;
  std::string assumptions;
  std::vector<std::string> warnings{};
};

/// Decodes each file once, however many surfaces show it.
class PictureFiles {
 public:
  /// Throws InputError.
  std::shared_ptr<const Picture> load(const std::filesystem::path& path);

 private:
  std::map<std::filesystem::path, std::shared_ptr<const Picture>> loaded_;
};

enum class UpAxis { z, y };

/// A file as Assimp has read it.
struct ParsedMesh;

/// glTF, GLB, OBJ, STL, PLY or DAE, turned so that z is up. Throws InputError naming the file.
/// With a `submesh`, it has only the nodes and meshes of that name, and `latest` keeps the file for
/// the next.
LoadedMesh load_mesh(const std::filesystem::path& path, std::optional<UpAxis> up,
                     PictureFiles& pictures, const std::string& submesh = "",
                     std::shared_ptr<ParsedMesh>* latest = nullptr);

/// Assimp reads some files that were cut short without a word, and others without end.
/// Throws InputError with the cause alone.
void check_is_whole(std::string_view extension, std::string_view bytes);

/// PNG, JPEG and the like. Throws InputError with the cause alone.
std::shared_ptr<const Picture> decode_picture(std::string_view bytes);

// Centred on the origin. Round ones are within 0.03% of their radius.
Surface box_surface(Vec3 edges);
Surface sphere_surface(double radius);
Surface cylinder_surface(double radius, double height);
Surface ground_surface(double edge);

}  // namespace hilsense

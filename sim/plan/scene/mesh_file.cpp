#include <algorithm>

#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"
#include "sim/base/text/locate.h"
#include "sim/base/text/strings.h"
#include "sim/formats/gltf/plain.h"
#include "sim/plan/scene/surface.h"

namespace hilsense {
namespace {

constexpr std::size_t most_file_bytes = 2'000'000'000;

using Placements = decltype(gltf::Plain::placements);

/// Gathers a file's triangles into one surface for each material.
class MeshReader {
 public:
  MeshReader(const aiScene& scene, std::filesystem::path path, UpAxis up, PictureFiles& pictures,
             Placements placements)
      : scene_(scene),
        path_(std::move(path)),
        up_(up),
        pictures_(pictures),
        placements_(std::move(placements)) {
    result_.surfaces.resize(scene.mNumMaterials);
  }

  LoadedMesh read(const std::string& submesh) {
    if (scene_.mRootNode != nullptr) add_node(*scene_.mRootNode, {}, submesh);
    if (!submesh.empty() && std::ranges::count(names_, submesh) == 0)
      throw InputError("it has no submesh " + in_quotes(submesh) + suggestion(submesh, names_));
    for (unsigned i = 0; i < scene_.mNumMaterials; ++i) {
      if (!result_.surfaces[i].corners.empty())
        read_look(*scene_.mMaterials[i], result_.surfaces[i]);
    }
    std::erase_if(result_.surfaces, [](const Surface& surface) { return surface.corners.empty(); });
    if (result_.surfaces.empty()) throw InputError("it holds no triangles");
    return std::move(result_);
  }

 private:
  using Transform = aiMatrix4x4t<double>;

  void add_node(const aiNode& node, const Transform& above, std::string_view wanted) {
    const Transform transform = above * static_cast<Transform>(node.mTransformation);
    const auto is_wanted = [&](const aiString& name) {
      return wanted.empty() || names_.emplace_back(printable(name.C_Str())) == wanted;
    };
    if (is_wanted(node.mName)) wanted = "";
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) {
      if (is_wanted(scene_.mMeshes[mesh]->mName)) add_mesh(*scene_.mMeshes[mesh], transform);
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      add_node(*child, transform, wanted);
  }

  /// Gazebo's models keep theirs in a folder beside that of the mesh, or in a model beside theirs.
  std::filesystem::path texture_file(const std::string& name) const {
    const std::filesystem::path named =
        locate(path_.parent_path(), replaced(name, "model://", "../../"));
    const std::filesystem::path kept =
        locate(path_.parent_path(), "../materials/textures/" + named.filename().string());
    std::error_code problem;
    return !exists(named, problem) && exists(kept, problem) ? kept : named;
  }

  void add_mesh(const aiMesh& mesh, const Transform& transform) {
    Surface& surface = result_.surfaces.at(mesh.mMaterialIndex);
    const gltf::TexturePlacement& placement =
        placements_[scene_.mMaterials[mesh.mMaterialIndex]->GetName().C_Str()];
    const unsigned set = mesh.HasTextureCoords(placement.set) ? placement.set : 0;
    if (surface.corners.empty()) surface.corners.reserve(std::size_t{3} * mesh.mNumFaces);
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      FaceMapping mapping;
      for (int i = 0; i < 3; ++i) {
        const aiVector3D& own = mesh.mVertices[face.mIndices[i]];
        const aiVector3t<double> p = transform * aiVector3t<double>(own.x, own.y, own.z);
        if (!std::isfinite(p.x + p.y + p.z))
          throw InputError(fmt::format("triangle {} has a corner that is not a finite number",
                                       surface.corners.size() / 3 + 1));
        surface.corners.push_back(up_ == UpAxis::y ? Vec3{p.x, -p.z, p.y} : Vec3{p.x, p.y, p.z});
        if (!mesh.HasTextureCoords(set)) continue;
        const aiVector3D& place = mesh.mTextureCoords[set][face.mIndices[i]];
        const auto [u, v] = placement.moved(place.x, 1 - place.y);
        mapping.u[i] = static_cast<float>(u);
        mapping.v[i] = static_cast<float>(v);
        if (!std::isfinite(mapping.u[i] + mapping.v[i]))
          throw InputError("a texture coordinate is not a finite number");
      }
      if (!mesh.HasTextureCoords(set) && surface.mappings.empty()) continue;
      surface.mappings.resize(surface.corners.size() / 3);
      surface.mappings.back() = mapping;
    }
  }

  void read_look(const aiMaterial& material, Surface& surface) {
    aiColor4D colour;
    if (material.Get(AI_MATKEY_COLOR_DIFFUSE, colour) == AI_SUCCESS)
      surface.colour = Float3{colour.r, colour.g, colour.b};
    aiString name;
    if (surface.mappings.empty() ||
        material.GetTexture(aiTextureType_DIFFUSE, 0, &name) != AI_SUCCESS)
      return;
    try {
      surface.texture = picture_named(name.C_Str());
      // Only glTF multiplies a texture by the colour; in the others it replaces it.
      if (!lower_case(path_.extension().string()).starts_with(".gl"))
        surface.colour = Float3{1, 1, 1};
    } catch (const InputError& problem) {
      result_.warnings.push_back(fmt::format("its texture {} is left out: {}",
                                             in_quotes(name.C_Str()), printable(problem.what())));
    }
  }

  std::shared_ptr<const Picture> picture_named(const char* name) {
    const aiTexture* inside = scene_.GetEmbeddedTexture(name);
    if (inside == nullptr) return pictures_.load(texture_file(name));
    std::shared_ptr<const Picture>& picture = embedded_[inside];
    if (!picture)
      picture = decode_picture({reinterpret_cast<const char*>(inside->pcData), inside->mWidth});
    return picture;
  }

  const aiScene& scene_;
  std::filesystem::path path_;
  UpAxis up_;
  PictureFiles& pictures_;
  Placements placements_;
  std::map<const aiTexture*, std::shared_ptr<const Picture>> embedded_;
  std::vector<std::string> names_;  // among which a submesh was sought
  LoadedMesh result_;
};

/// Assimp turns a DAE file to y up by what the file itself says.
UpAxis usual_up(std::string_view extension, std::string_view bytes) {
  if (extension == ".obj")
    return bytes.substr(0, 200).find("Blender") != std::string_view::npos ? UpAxis::y : UpAxis::z;
  return extension == ".stl" || extension == ".ply" ? UpAxis::z : UpAxis::y;
}

}  // namespace

LoadedMesh load_mesh(const std::filesystem::path& path, std::optional<UpAxis> up,
                     PictureFiles& pictures, const std::string& submesh) {
  const std::vector<std::string> extensions{".gltf", ".glb", ".obj", ".stl", ".ply", ".dae"};
  const std::string extension = lower_case(path.extension().string());
  const std::string bytes = read_file(path, most_file_bytes);
  try {
    if (std::ranges::count(extensions, extension) == 0)
      throw InputError("a mesh's name must end in one of " + joined(extensions, ", "));
    check_is_whole(extension, bytes);
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, up.has_value());
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    // STL has no indices to go wrong, and large files would spend long on the check.
    const unsigned steps =
        extension == ".stl" ? 0 : aiProcess_Triangulate | aiProcess_ValidateDataStructure;
    const std::optional<gltf::Plain> plain =
        extension.starts_with(".gl") ? gltf::make_plain(bytes, path.parent_path()) : std::nullopt;
    const aiScene* scene =
        plain ? importer.ReadFileFromMemory(plain->glb.data(), plain->glb.size(), steps, "glb")
              : importer.ReadFile(path.string(), steps);
    if (scene == nullptr)
      throw InputError("it is not a valid mesh: " + printable(importer.GetErrorString()));
    const UpAxis axis = up.value_or(usual_up(extension, bytes));
    LoadedMesh mesh =
        MeshReader(*scene, path, axis, pictures, plain ? plain->placements : Placements())
            .read(submesh);
    mesh.assumptions = extension == ".dae" && !up
                           ? "up and units as it says"
                           : fmt::format("{} up", axis == UpAxis::y ? 'y' : 'z');
    return mesh;
  } catch (const InputError& problem) {
    throw InputError(path.string() + ": " + problem.what());
  }
}

}  // namespace hilsense

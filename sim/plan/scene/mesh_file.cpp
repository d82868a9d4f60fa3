#include "sim/plan/scene/mesh_file.h"

#include <algorithm>
#include <functional>
#include <set>

#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/plan/scene/mesh_materials.h"
#include "sim/plan/scene/truncation.h"

namespace hilsense {

struct ParsedMesh {
  std::filesystem::path path;
  std::optional<UpAxis> given_up;
  UpAxis up = UpAxis::z;
  Assimp::Importer importer;
  std::optional<MeshMaterials> materials;
};

namespace {

constexpr std::size_t most_file_bytes = 2'000'000'000;
constexpr std::size_t most_repeated_triangles = 50'000'000;

/// Vertex normals that are all those of their faces would only cost time.
bool is_faceted(const Surface& surface) {
  for (std::size_t i = 0; i < surface.normals.size(); ++i) {
    const Vec3* corners = &surface.corners[3 * i];
    const Vec3 face = cross(corners[1] - corners[0], corners[2] - corners[0]);
    for (const Float3 normal : surface.normals[i]) {
      if (norm(cross(face, widened(normal))) > 2e-3 * norm(face)) return false;
    }
  }
  return true;
}

/// Makes the last triangle's entry `value`, and those before it that have none `missing`.
template <class Value>
void note(std::vector<Value>& list, const Surface& surface, bool is_given, const Value& value,
          const Value& missing = {}) {
  if (!is_given && list.empty()) return;
  list.resize(surface.corners.size() / 3, missing);
  if (is_given) list.back() = value;
}

/// Gathers a file's triangles into one surface for each material.
class MeshReader {
 public:
  /// The normals of an STL file are its faces' own, or else are wrong.
  MeshReader(const aiScene& scene, UpAxis up, bool takes_normals, MeshMaterials& materials)
      : scene_(scene), up_(up), takes_normals_(takes_normals), materials_(materials) {
    result_.surfaces.resize(scene.mNumMaterials);
  }

  LoadedMesh read(const std::string& submesh) {
    std::set<const aiMesh*> used;
    std::size_t repeated = 0;
    for_each_mesh(submesh, [&](const aiMesh& mesh, const Transform&) {
      if (!used.insert(&mesh).second && (repeated += mesh.mNumFaces) > most_repeated_triangles)
        throw InputError(
            fmt::format("its nodes repeat over {} triangles", most_repeated_triangles));
    });
    for_each_mesh(submesh, [&](const aiMesh& mesh, const Transform& transform) {
      add_mesh(mesh, transform);
    });
    if (!submesh.empty() && std::ranges::count(names_, submesh) == 0)
      throw InputError("it has no submesh " + in_quotes(submesh) + suggestion(submesh, names_));
    for (unsigned i = 0; i < scene_.mNumMaterials; ++i) {
      Surface& surface = result_.surfaces[i];
      if (is_faceted(surface)) surface.normals = {};
      if (!surface.corners.empty()) materials_.coat(surface, i, result_.warnings);
    }
    std::erase_if(result_.surfaces, [](const Surface& surface) { return surface.corners.empty(); });
    if (result_.surfaces.empty()) throw InputError("it holds no triangles");
    return std::move(result_);
  }

 private:
  using Transform = aiMatrix4x4t<double>;
  using Visitor = std::function<void(const aiMesh&, const Transform&)>;

  void for_each_mesh(std::string_view wanted, const Visitor& visit) {
    names_.clear();
    if (scene_.mRootNode != nullptr) walk(*scene_.mRootNode, {}, wanted, visit);
  }

  void walk(const aiNode& node, const Transform& above, std::string_view wanted,
            const Visitor& visit) {
    const Transform transform = above * static_cast<Transform>(node.mTransformation);
    const auto is_wanted = [&](const aiString& name) {
      return wanted.empty() || names_.emplace_back(printable(name.C_Str())) == wanted;
    };
    if (is_wanted(node.mName)) wanted = "";
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) {
      if (is_wanted(scene_.mMeshes[mesh]->mName)) visit(*scene_.mMeshes[mesh], transform);
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      walk(*child, transform, wanted, visit);
  }

  Vec3 upright(const aiVector3t<double>& p) const {
    return up_ == UpAxis::y ? Vec3{p.x, -p.z, p.y} : Vec3{p.x, p.y, p.z};
  }

  void add_mesh(const aiMesh& mesh, const Transform& transform) {
    Surface& surface = result_.surfaces.at(mesh.mMaterialIndex);
    const gltf::TexturePlacement& placement = materials_.facts_of(mesh.mMaterialIndex).placement;
    const unsigned set = mesh.HasTextureCoords(placement.set) ? placement.set : 0;
    const bool has_normals = takes_normals_ && mesh.HasNormals();
    const auto turn_of_normals = aiMatrix3x3t<double>(transform).Inverse().Transpose();
    const auto precise = [](const aiVector3D& v) { return aiVector3t<double>(v.x, v.y, v.z); };
    if (surface.corners.empty()) surface.corners.reserve(std::size_t{3} * mesh.mNumFaces);
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      FaceMapping mapping;
      Corners normals;
      Corners colours;
      for (int i = 0; i < 3; ++i) {
        const unsigned vertex = face.mIndices[i];
        const Vec3 p = upright(transform * precise(mesh.mVertices[vertex]));
        if (!std::isfinite(p.x + p.y + p.z))
          throw InputError(fmt::format("triangle {} has a corner that is not a finite number",
                                       surface.corners.size() / 3 + 1));
        surface.corners.push_back(p);
        if (has_normals)
          normals[i] = unit_or_zero(upright(turn_of_normals * precise(mesh.mNormals[vertex])));
        if (mesh.HasVertexColors(0)) {
          const aiColor4D& own = mesh.mColors[0][vertex];
          const auto share = [](float value) { return std::fmin(std::fmax(value, 0.0F), 1.0F); };
          colours[i] = {share(own.r), share(own.g), share(own.b)};
        }
        if (!mesh.HasTextureCoords(set)) continue;
        const aiVector3D& place = mesh.mTextureCoords[set][vertex];
        const auto [u, v] = placement.moved(place.x, 1 - place.y);
        mapping.u[i] = static_cast<float>(u);
        mapping.v[i] = static_cast<float>(v);
        if (!std::isfinite(mapping.u[i] + mapping.v[i]))
          throw InputError("a texture coordinate is not a finite number");
      }
      note(surface.mappings, surface, mesh.HasTextureCoords(set), mapping);
      note(surface.normals, surface, has_normals, normals);
      note(surface.colours, surface, mesh.HasVertexColors(0), colours,
           {{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}});
    }
  }

  const aiScene& scene_;
  UpAxis up_;
  bool takes_normals_;
  MeshMaterials& materials_;
  std::vector<std::string> names_;  // among which a submesh was sought
  LoadedMesh result_;
};

/// Assimp turns a DAE file to y up by what the file itself says.
UpAxis usual_up(std::string_view extension, std::string_view bytes) {
  if (extension == ".obj")
    return bytes.substr(0, 200).find("Blender") != std::string_view::npos ? UpAxis::y : UpAxis::z;
  return extension == ".stl" || extension == ".ply" ? UpAxis::z : UpAxis::y;
}

std::shared_ptr<ParsedMesh> parse_mesh(const std::filesystem::path& path,
                                       const std::string& extension, std::string_view bytes,
                                       std::optional<UpAxis> up, PictureFiles& pictures) {
  const std::vector<std::string> extensions{".gltf", ".glb", ".obj", ".stl", ".ply", ".dae"};
  if (std::ranges::count(extensions, extension) == 0)
    throw InputError("a mesh's name must end in one of " + joined(extensions, ", "));
  check_is_whole(extension, bytes);
  auto parsed = std::make_shared<ParsedMesh>();
  Assimp::Importer& importer = parsed->importer;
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
  parsed->path = path;
  parsed->given_up = up;
  parsed->up = up.value_or(usual_up(extension, bytes));
  parsed->materials.emplace(*scene, path, pictures,
                            plain ? plain->materials : gltf::Plain().materials);
  return parsed;
}

}  // namespace

LoadedMesh MeshFiles::load(const std::filesystem::path& path, std::optional<UpAxis> up,
                           const std::string& submesh) {
  const std::string extension = lower_case(path.extension().string());
  std::shared_ptr<ParsedMesh> own;
  std::shared_ptr<ParsedMesh>& parsed = submesh.empty() ? own : latest_;
  if (parsed && (parsed->path != path || parsed->given_up != up)) parsed.reset();
  const std::string bytes = parsed ? "" : read_file(path, most_file_bytes);
  try {
    if (!parsed) parsed = parse_mesh(path, extension, bytes, up, pictures);
    LoadedMesh mesh = MeshReader(*parsed->importer.GetScene(), parsed->up, extension != ".stl",
                                 *parsed->materials)
                          .read(submesh);
    mesh.assumptions = extension == ".dae" && !up
                           ? "up and units as it says"
                           : fmt::format("{} up", parsed->up == UpAxis::y ? 'y' : 'z');
    return mesh;
  } catch (const InputError& problem) {
    throw InputError(path.string() + ": " + problem.what());
  }
}

}  // namespace hilsense

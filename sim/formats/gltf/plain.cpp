#include "sim/formats/gltf/plain.h"

#include <cmath>
#include <set>
#include <span>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/formats/gltf/asset.h"
#include "sim/formats/gltf/node_tree.h"

namespace hilsense::gltf {
namespace {

using nlohmann::json;

constexpr std::size_t most_instances = 200'000;
constexpr double most_instanced_triangles = 50e6;

/// Writing a document, and Assimp's reading it, recurse.
void check_nesting(const json& value, int levels_left = 100) {
  if (!value.is_structured()) return;
  if (levels_left == 0) throw InputError("it is nested too deep");
  for (const json& part : value) check_nesting(part, levels_left - 1);
}

void check_extensions(const json& document) {
  constexpr std::array<std::string_view, 7> known{"EXT_mesh_gpu_instancing",
                                                  "KHR_draco_mesh_compression",
                                                  "KHR_materials_emissive_strength",
                                                  "KHR_materials_pbrSpecularGlossiness",
                                                  "KHR_materials_unlit",
                                                  "KHR_mesh_quantization",
                                                  "KHR_texture_transform"};
  for (const std::string name : document.value("extensionsRequired", json::array())) {
    if (std::ranges::count(known, name) == 0) {
      throw InputError("it requires the extension " + in_quotes(name) +
                       ", which hilsense does not read; export it without that");
    }
  }
}

/// An empty object if it is not there.
json part_of(const json& whole, const char* path) {
  return whole.value(json::json_pointer(path), json::object());
}

json& accessor_at(Asset& asset, const json& index) {
  return asset.document.at("accessors").at(index.get<std::size_t>());
}

void widen_attributes(Asset& asset) {
  for (json& mesh : asset.document["meshes"]) {
    for (json& primitive : mesh["primitives"]) {
      for (const auto& [name, index] : primitive["attributes"].items()) {
        if (name == "POSITION" || name == "NORMAL") asset.widen(accessor_at(asset, index), 3);
        if (name.starts_with("TEXCOORD_")) asset.widen(accessor_at(asset, index), 2);
        if (name != "COLOR_0") continue;
        json& colours = accessor_at(asset, index);
        asset.widen(colours, colours.at("type") == "VEC3" ? 3 : 4);
      }
    }
  }
}

double triangles_in(const json& mesh, Asset& asset) {
  double corners = 0;
  for (const json& primitive : mesh.at("primitives")) {
    const json index = primitive.value("indices", part_of(primitive, "/attributes/POSITION"));
    const bool is_strip_or_fan = primitive.value("mode", 4) > 4;
    corners += accessor_at(asset, index).value("count", 0.0) * (is_strip_or_fan ? 3 : 1);
  }
  return corners / 3;
}

/// A node for each instance of the mesh.
std::vector<json> instances_of(const json& mesh, const json& attributes, Asset& asset,
                               std::size_t count) {
  std::vector<json> instances(count, json{{"mesh", mesh}});
  for (const auto& [name, components] :
       std::map<std::string, std::size_t>{{"TRANSLATION", 3}, {"ROTATION", 4}, {"SCALE", 3}}) {
    if (!attributes.contains(name)) continue;
    const json& accessor = accessor_at(asset, attributes.at(name));
    if (accessor.at("count") != count)
      throw InputError("the attributes of a node's instances differ in their count");
    const std::vector<float> values = asset.numbers(accessor, components);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
      throw InputError("the " + name + " of an instance is not a finite number");
    for (std::size_t i = 0; i < count; ++i)
      instances[i][lower_case(name)] = std::span(values).subspan(i * components, components);
  }
  return instances;
}

void expand_instances(Asset& asset) {
  json& nodes = asset.document["nodes"];
  std::vector<json> added;
  double triangles = 0;
  for (json& node : nodes) {
    const json attributes = part_of(node, "/extensions/EXT_mesh_gpu_instancing/attributes");
    if (attributes.empty() || !node.contains("mesh")) continue;
    const std::size_t count = accessor_at(asset, attributes.front()).at("count");
    const json& mesh = asset.document.at("meshes").at(node["mesh"].get<std::size_t>());
    triangles += static_cast<double>(count) * triangles_in(mesh, asset);
    if (count > most_instances - added.size() || triangles > most_instanced_triangles) {
      throw InputError(fmt::format("it has over {} instances, or over {:.0f} triangles in them",
                                   most_instances, most_instanced_triangles));
    }
    for (json& instance : instances_of(node["mesh"], attributes, asset, count)) {
      node["children"].push_back(nodes.size() + added.size());
      added.push_back(std::move(instance));
    }
    node.erase("mesh");
  }
  for (json& instance : added) nodes.push_back(std::move(instance));
}

/// Empty if it is not there.
const json& list_in(const json& whole, const char* key) {
  static const json none = json::array();
  const auto found = whole.find(key);
  return found != whole.end() && found->is_array() ? *found : none;
}

/// Null for a wrong index, which Assimp reports.
const json& item_at(const json& document, const char* key, const json& index) {
  static const json none;
  const json& list = list_in(document, key);
  const bool is_there = index.is_number_unsigned() && index.get<std::size_t>() < list.size();
  return is_there ? list[index.get<std::size_t>()] : none;
}

void check_nodes(const json& document) {
  std::vector<const json*> scenes;
  for (const json& scene : list_in(document, "scenes")) scenes.push_back(&scene);
  check_node_tree(scenes, [&](const json* node) {
    std::vector<const json*> parts;
    for (const char* key : {"nodes", "children"}) {
      for (const json& index : list_in(*node, key))
        parts.push_back(&item_at(document, "nodes", index));
    }
    if (!node->contains("mesh")) return parts;
    for (const json& primitive :
         list_in(item_at(document, "meshes", node->at("mesh")), "primitives"))
      parts.push_back(&primitive);
    return parts;
  });
}

/// Assimp copies an accessor for each primitive that uses it.
void check_shared_accessors(const json& document) {
  constexpr double most_copied = 3 * most_instanced_triangles;
  std::set<const json*> used;
  double copied = 0;
  for (const json& mesh : list_in(document, "meshes")) {
    for (const json& primitive : list_in(mesh, "primitives")) {
      for (const char* path : {"/indices", "/attributes/POSITION"}) {
        const json& accessor = item_at(document, "accessors", part_of(primitive, path));
        if (accessor.is_object() && !used.insert(&accessor).second)
          copied += accessor.value("count", 0.0);
      }
    }
  }
  if (copied > most_copied)
    throw InputError(fmt::format("its primitives repeat over {:.0f} vertices", most_copied));
}

TexturePlacement placement_in(const json& material) {
  json texture;
  for (const char* path : {"/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture",
                           "/pbrMetallicRoughness/baseColorTexture", "/emissiveTexture",
                           "/pbrMetallicRoughness/metallicRoughnessTexture"}) {
    if (texture.empty()) texture = part_of(material, path);
  }
  const json given = part_of(texture, "/extensions/KHR_texture_transform");
  const TexturePlacement usual;
  return {given.value("texCoord", texture.value("texCoord", usual.set)),
          given.value("offset", usual.offset), given.value("rotation", usual.rotation),
          given.value("scale", usual.scale)};
}

MaterialFacts facts_of(const json& material) {
  const json extensions = part_of(material, "/extensions");
  const bool is_matte = extensions.contains("KHR_materials_unlit") ||
                        extensions.contains("KHR_materials_pbrSpecularGlossiness");
  const auto factor = [&](const char* key) {
    return std::clamp(part_of(material, "/pbrMetallicRoughness").value(key, 1.0F), 0.0F, 1.0F);
  };
  const std::string mode = material.value("alphaMode", "OPAQUE");
  return {
      placement_in(material), is_matte ? 0 : factor("metallicFactor"),
      is_matte ? 1 : factor("roughnessFactor"),
      std::clamp(
          part_of(extensions, "/KHR_materials_emissive_strength").value("emissiveStrength", 1.0F),
          0.0F, 1e9F),
      mode == "MASK"    ? material.value("alphaCutoff", 0.5F)
      : mode == "BLEND" ? 0.5F
                        : 0};
}

}  // namespace

std::array<double, 2> TexturePlacement::moved(double u, double v) const {
  const double cosine = std::cos(rotation);
  const double sine = std::sin(rotation);
  return {offset[0] + cosine * scale[0] * u + sine * scale[1] * v,
          offset[1] - sine * scale[0] * u + cosine * scale[1] * v};
}

std::optional<Plain> make_plain(std::string_view bytes, const std::filesystem::path& folder) try {
  if (bytes.starts_with("glTF\1")) return std::nullopt;
  const Chunks chunks(bytes);
  json document = json::parse(decode_text(std::string(chunks.text), "its JSON"));
  check_nesting(document);
  check_nodes(document);
  if (!document["buffers"].is_array()) return std::nullopt;
  check_extensions(document);
  Asset asset(std::move(document), chunks.binary, folder);
  widen_attributes(asset);
  expand_instances(asset);
  check_nodes(asset.document);  // with the instances
  check_shared_accessors(asset.document);
  for (json& image : asset.document["images"]) {
    if (const std::string uri = image.value("uri", "data:"); !uri.starts_with("data:"))
      image["uri"] = file_name_in(uri, folder);
  }
  Plain plain;
  for (json& material : asset.document["materials"]) {
    material["name"] = std::to_string(plain.materials.size());
    plain.materials.emplace(material["name"], facts_of(material));
  }
  std::erase_if(asset.document.get_ref<json::object_t&>(),
                [](const auto& entry) { return entry.second.is_null(); });
  plain.glb = std::move(asset).to_glb();
  return plain;
} catch (const json::exception& problem) {
  const std::string_view text = problem.what();
  throw InputError("it is not a valid mesh: " + printable(text.substr(text.find("] ") + 2, 200)));
}

}  // namespace hilsense::gltf

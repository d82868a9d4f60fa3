#include "sim/tools/import/gazebo/material.h"

#include <algorithm>
#include <utility>

#include "sim/base/text/files.h"
#include "sim/base/text/locate.h"
#include "sim/base/text/strings.h"

namespace hilsense::gazebo {
namespace {

/// By the longest name of a colour in a stock material's, such as Gazebo/DarkGrey.
std::optional<Vec3> stock_colour(const std::string& material) {
  static const std::vector<std::pair<std::string_view, Vec3>> colours{
      {"darkgrey", {0.175, 0.175, 0.175}},
      {"darkgray", {0.175, 0.175, 0.175}},
      {"skyblue", {0.13, 0.44, 0.7}},
      {"turquoise", {0, 1, 1}},
      {"indigo", {0.33, 0, 0.5}},
      {"orange", {1, 0.51, 0.05}},
      {"purple", {1, 0, 1}},
      {"yellow", {1, 1, 0}},
      {"black", {0, 0, 0}},
      {"brick", {0.6, 0.3, 0.2}},
      {"green", {0, 1, 0}},
      {"grass", {0.3, 0.5, 0.2}},
      {"white", {1, 1, 1}},
      {"blue", {0, 0, 1}},
      {"gold", {0.8, 0.65, 0.12}},
      {"gray", {0.7, 0.7, 0.7}},
      {"grey", {0.7, 0.7, 0.7}},
      {"wood", {0.65, 0.5, 0.3}},
      {"red", {1, 0, 0}}};
  const std::string name = lower_case(material);
  for (const auto& [word, colour] : colours) {
    if (name.starts_with("gazebo/") && name.find(word) != npos) return colour;
  }
  return std::nullopt;
}

using Looks = std::map<std::string, Look>;

/// The first texture and diffuse colour after each `material NAME` that has either.
Looks looks_in_script(const std::filesystem::path& file) {
  const std::string text = read_text(file, Resources::most_file_bytes);
  Looks looks;
  Look* look = nullptr;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = words_of(line, " \t{}");
    if (words.size() < 2) continue;
    if (words[0] == "material") look = &looks[std::string(words[1])];
    if (look == nullptr) continue;
    if (words[0] == "texture" && !look->texture) look->texture = words[1];
    if (words[0] != "diffuse" || words.size() < 4 || look->colour) continue;
    const auto share = [&](std::size_t i) {
      return std::clamp(to_number(words[i]).value_or(1), 0.0, 1.0);
    };
    look->colour = {share(1), share(2), share(3)};
  }
  std::erase_if(looks, [](const auto& one) { return !one.second.colour && !one.second.texture; });
  return looks;
}

const Looks& looks_in_folder(const std::filesystem::path& folder, Importer& importer) {
  const auto [known, is_new] = importer.scripts.try_emplace(folder);
  if (!is_new) return known->second;
  std::error_code problem;
  for (const auto& entry : std::filesystem::directory_iterator(folder, problem)) {
    if (entry.path().extension() == ".material" && entry.is_regular_file(problem))
      known->second.merge(looks_in_script(entry.path()));
  }
  return known->second;
}

/// Its URIs name scripts, folders of scripts and folders of textures alike.
Look scripted_look(const Element& script, const std::string& name, Importer& importer) {
  if (const auto colour = stock_colour(name)) return {colour};
  std::set<std::filesystem::path> folders;
  for (const Element& uri : script.children("uri")) {
    if (const auto& path = importer.resources.find(uri.text(), uri.folder()).path)
      folders.insert(is_directory(*path) ? *path : path->parent_path());
  }
  Look look;
  for (const std::filesystem::path& folder : folders) {
    const Looks& looks = looks_in_folder(folder, importer);
    if (!looks.contains(name)) continue;
    look = looks.at(name);
    break;
  }
  const std::string texture = std::exchange(look.texture, {}).value_or("").string();
  for (const std::filesystem::path& folder : folders) {
    for (const std::string& place : {texture, "../textures/" + texture}) {
      if (std::error_code problem; is_regular_file(locate(folder, place), problem))
        look.texture = locate(folder, place).lexically_normal();
    }
  }
  if (!look.texture && (!look.colour || !texture.empty()))
    importer.drop(script, "the material " + in_quotes(name));
  return look;
}

std::optional<std::filesystem::path> texture_at(const Element& element, const std::string& uri,
                                                Importer& importer) {
  if (uri.empty()) return std::nullopt;
  const Resources::Found& found = importer.resources.find(uri, element.folder());
  if (!found.path) importer.drop(element, "the texture '" + uri + "'; " + found.sought);
  return found.path;
}

Look sdf_look(const Element& material, Importer& importer) {
  const std::string uri = material.any_text({"pbr/metal/albedo_map", "pbr/specular/albedo_map"});
  Look look{material.colour(material["diffuse"] ? "diffuse" : "ambient"),
            texture_at(material, uri, importer)};
  const std::string name = material.text("script/name");
  if (look.texture || name.empty() || name == "__default__") return look;
  const Look scripted = scripted_look(material["script"], name, importer);
  return {look.colour ? look.colour : scripted.colour, scripted.texture};
}

Element urdf_material(const Element& own, const Model& model) {
  if (!own || !own.children().empty()) return own;
  const auto defined = model.materials.find(own.name());
  return defined != model.materials.end() ? defined->second : own;
}

}  // namespace

Look look_of(const Model::Part& visual, const Model& model, Importer& importer) {
  if (!model.is_urdf) return sdf_look(visual.element["material"], importer);
  if (visual.gazebo["visual/material"]) return sdf_look(visual.gazebo["visual/material"], importer);
  if (const auto colour = stock_colour(visual.gazebo.text("material"))) return {colour};
  const Element material = urdf_material(visual.element["material"], model);
  return {material.colour("color/@rgba"),
          texture_at(material, material.text("texture/@filename"), importer)};
}

}  // namespace hilsense::gazebo

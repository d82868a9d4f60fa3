#include "sim/tools/import/gazebo/resources.h"

#include <fmt/format.h>

#include "sim/base/text/files.h"
#include "sim/base/text/locate.h"
#include "sim/base/text/strings.h"

namespace hilsense::gazebo {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> listed_in(std::initializer_list<const char*> variables,
                                const fs::path& below = {}) {
  std::vector<fs::path> folders;
  for (const char* variable : variables) {
    const char* value = std::getenv(variable);
    for (const std::string_view folder : words_of(value != nullptr ? value : "", ":"))
      folders.push_back(below.empty() ? folder : folder / below);
  }
  return folders;
}

bool is_there(const fs::path& path) {
  std::error_code problem;
  return fs::exists(path, problem);
}

fs::path resolved(const fs::path& path) {
  std::error_code problem;
  const fs::path found = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path), problem);
  return problem ? path : found;
}

/// A folder and the few above it.
std::vector<fs::path> surroundings_of(const fs::path& start) {
  constexpr std::size_t levels = 4;
  std::vector<fs::path> folders{resolved(start)};
  while (folders.size() < levels && folders.back().parent_path().has_filename())
    folders.push_back(folders.back().parent_path());
  return folders;
}

/// https://HOST/1.0/OWNER/models/NAME[/VERSION[/files/PATH]] is kept in
/// CACHE/HOST/owner/models/name/VERSION/PATH.
std::vector<fs::path> in_fuel_caches(const std::string& uri) {
  const std::string plain = replaced(uri, "%20", " ");
  const std::vector<std::string_view> parts = words_of(plain, "/");
  if (parts.size() < 6) return {};
  fs::path file;
  for (std::size_t i = 8; i < parts.size(); ++i) file /= parts[i];
  std::vector<fs::path> caches = listed_in({"GZ_FUEL_CACHE_PATH", "IGN_FUEL_CACHE_PATH"});
  for (const char* usual : {".gz/fuel", ".ignition/fuel"})
    std::ranges::move(listed_in({"HOME"}, usual), std::back_inserter(caches));
  std::vector<fs::path> found;
  for (const fs::path& cache : caches) {
    const std::string name =
        lower_case(fmt::format("{}/{}/{}/{}", parts[1], parts[3], parts[4], parts[5]));
    const fs::path escaped = cache / replaced(name, " ", "%20");
    const fs::path model = is_there(escaped) ? escaped : locate(cache, name);
    std::string version(parts.size() > 6 && to_number(parts[6]) ? parts[6] : "");
    std::error_code problem;
    double newest = 0;
    for (const auto& entry : fs::directory_iterator(version.empty() ? model : "", problem))
      newest = std::max(newest, to_number(entry.path().filename().string()).value_or(0));
    if (newest > 0) version = fmt::format("{}", newest);
    found.push_back(model / (version.empty() ? "1" : version) / file);
  }
  return found;
}

}  // namespace

std::string model_name_in(const std::string& uri) {
  const std::string plain = replaced(replaced(lower_case(uri), "%20", "_"), " ", "_");
  const std::vector<std::string_view> parts = words_of(plain, "/");
  const std::size_t place = uri.starts_with("http") ? 5 : 1;
  return std::string(place < parts.size() ? parts[place] : "");
}

Resources::Resources(const Paths& folders, const Paths& files)
    : given_(folders),
      of_environment_(
          listed_in({"GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "SDF_PATH",
                     "GAZEBO_MODEL_PATH", "GAZEBO_RESOURCE_PATH", "ROS_PACKAGE_PATH"})) {
  for (const Paths& more :
       {listed_in({"AMENT_PREFIX_PATH"}, "share"), listed_in({"HOME"}, ".gazebo")})
    of_environment_.insert(of_environment_.end(), more.begin(), more.end());
  for (const fs::path& file : files)
    std::ranges::move(surroundings_of(file.parent_path()), std::back_inserter(of_files_));
}

/// Where a model or a package of that name may be. A package's folder need not have its name.
Resources::Paths Resources::roots_of(const std::string& name, const fs::path& from_folder) {
  Paths roots;
  for (const Paths& group : {given_, of_environment_, surroundings_of(from_folder), of_files_}) {
    for (const fs::path& folder : group) {
      if (resolved(folder).filename() == name) roots.push_back(folder);
      if (const fs::path manifest = folder / "package.xml"; is_there(manifest)) {
        if (open_file(manifest).text("name") == name) roots.push_back(folder);
      }
      for (const fs::path& holder : {folder, folder / "models"}) {
        if (is_there(holder)) roots.push_back(holder / name);
      }
    }
  }
  return roots;
}

Resources::Paths Resources::candidates(const std::string& uri, const fs::path& from_folder) {
  if (uri.starts_with("http://") || uri.starts_with("https://")) return in_fuel_caches(uri);
  const std::size_t mark = uri.find("://");
  const std::string rest = mark == npos ? uri : uri.substr(mark + 3);
  if (rest.starts_with('/')) return {locate("", rest)};
  Paths paths;
  if (mark == npos || uri.starts_with("file:")) paths.push_back(locate(from_folder, rest));
  const std::size_t slash = rest.find('/');
  for (const fs::path& root : roots_of(rest.substr(0, slash), from_folder))
    paths.push_back(slash == npos ? root : locate(root, rest.substr(slash + 1)));
  return paths;
}

const Resources::Found& Resources::find(const std::string& uri, const fs::path& from_folder) {
  const auto [known, is_new] = found_.try_emplace({uri, from_folder});
  Found& found = known->second;
  if (!is_new) return found;
  std::vector<std::string> tried;
  for (const fs::path& candidate : uri.empty() ? Paths{} : candidates(uri, from_folder)) {
    const fs::path path = resolved(candidate);
    if (is_there(path)) return found = {path, ""};
    if (std::ranges::count(tried, path.string()) == 0) tried.push_back(path.string());
  }
  found.sought = tried.empty() ? "it names no file" : "it was sought as " + joined(tried, ", ");
  return found;
}

Element Resources::open(const fs::path& path, const std::string& text) {
  const fs::path key = resolved(path);
  if (!documents_.contains(key))
    documents_.emplace(key, Document{XmlFile(path.string(), text), path.parent_path()});
  Document& document = documents_.at(key);
  const pugi::xml_node macro = document.file.root().find_node([](pugi::xml_node node) {
    const auto has_expression = [](pugi::xml_attribute attribute) {
      return std::string_view(attribute.value()).find("${") != npos;
    };
    return std::string_view(node.name()).starts_with("xacro:") ||
           node.find_attribute(has_expression);
  });
  if (macro && local_name(document.file.root()) != "package") {
    throw document.file.error(macro,
                              "this is xacro; expand it first, as in 'xacro robot.urdf.xacro "
                              "> robot.urdf', and import the result");
  }
  return {document, document.file.root()};
}

Element Resources::open_file(const fs::path& path) {
  const auto known = documents_.find(resolved(path));
  if (known == documents_.end()) return open(path, read_text(path, most_file_bytes));
  return {known->second, known->second.file.root()};
}

Element Resources::open_model(const fs::path& path) {
  Element& root = models_[path];
  if (root) return root;
  if (!is_directory(path)) return root = open_file(path);
  std::pair<std::pair<double, double>, std::string> newest{{-1, 0}, "model.sdf"};
  const fs::path config = path / "model.config";
  for (const Element& listed : (is_there(config) ? open_file(config) : Element()).children("sdf")) {
    const std::string version = listed.text("@version") + ".0.0";
    const std::vector<std::string_view> parts = split(version, '.');
    if (!is_there(locate(path, listed.text()))) continue;
    newest = std::max(newest, {{to_number(parts[0]).value_or(0), to_number(parts[1]).value_or(0)},
                               listed.text()});
  }
  return root = open_file(locate(path, newest.second));
}

}  // namespace hilsense::gazebo

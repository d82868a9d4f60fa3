#include "sim/tools/import/import.h"

#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/gazebo.h"

namespace hilsense {

Imported import_files(const std::vector<std::filesystem::path>& files,
                      const ImportOptions& options) {
  Imported imported;
  gazebo::Importer importer{imported, gazebo::Resources(options.folders, files)};
  std::vector<Node> calibrations;
  for (const std::filesystem::path& path : files) {
    const std::string text = read_text(path, gazebo::Resources::most_file_bytes);
    if (XmlFile::is_xml(text)) {
      read_description(importer.resources.open(path, text), importer);
    } else {
      calibrations.push_back(parse_yaml(text, {path.string(), path.parent_path()}));
    }
  }
  carry_models(importer, options.platform);
  if (options.platform && imported.platforms.empty() && !calibrations.empty())
    imported.platforms.emplace_back(ImportedEntry{*options.platform}).set("trajectory", "still");
  const std::string platform = imported.platforms.empty() ? "" : imported.platforms[0].name;
  for (const Node& document : calibrations) {
    if (!platform.empty() && !importer.models.empty())
      imported.remark(document.location.source_name() + ": its mounts are taken as on " + platform);
    import_kalibr(document, {platform, options.platform.has_value()}, imported);
  }
  if (imported.sensors.empty() && imported.platforms.empty() && imported.world.settings.empty()) {
    imported.remark(files.back().string() +
                    ": it holds no sensor or shape that can be carried over");
    throw InputError(joined(imported.remarks(), "\n"));
  }
  return imported;
}

}  // namespace hilsense

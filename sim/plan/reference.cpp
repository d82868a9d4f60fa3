#include "sim/plan/reference.h"

#include <map>

#include <fmt/core.h>

#include "sim/base/embedded.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/plan/load.h"
#include "sim/plan/sensors/catalog.h"

namespace hilsense {
namespace {

/// The declarations whose paths start with `prefix`, without it, down to the next named level.
std::string table_of(const Reader& reader, const std::string& prefix) {
  const auto as_code = [](std::string_view text) {
    return text.empty() || text == "required" ? std::string(text) : fmt::format("`{}`", text);
  };
  Grid grid{{"Key", "Meaning", "Unit", "Allowed", "Default"}};
  for (const Declaration& setting : reader.declarations()) {
    const std::string path = setting.path();
    if (!path.starts_with(prefix) || path.find("<name>", prefix.size()) != std::string::npos)
      continue;
    const bool explains_default = setting.help.find("if absent") != std::string::npos;
    grid.push_back({as_code(path.substr(prefix.size())), std::string(setting.help),
                    std::string(setting.unit), std::string(setting.allowed),
                    explains_default ? "" : as_code(setting.fallback)});
  }
  return format_markdown(grid);
}

/// Empty for a model without settings.
std::string model_section(const SensorType& type) {
  const Node empty;
  Reader world_reader;
  TableBuilder tables;
  World world(world_reader.root(empty), 0, tables);
  Figures figures;
  FileCache files;
  NoiseByArray noise;
  std::vector<Reading> readings;
  Variables variables;
  VariableAccess access{variables, tables};
  Program program;
  Reader reader(Reader::Mode::document);
  Section sensor = reader.root(empty);
  type.compile(sensor, {1, world, tables, noise, readings, access, figures, files}, program);
  if (reader.declarations().empty()) return "";
  return fmt::format("\n## `{}`\n\n{}", type.name, table_of(reader, ""));
}

}  // namespace

std::string settings_reference(const BridgeReader& read_bridges) {
  const Node empty;
  Reader common(Reader::Mode::document);
  read_plan(empty, common, PlanUse::publishing, read_bridges);
  std::string page =
      "# Settings\n\n"
      "This page lists every key of the [rate file](rate-file.md). `hilsense init --reference` "
      "prints it.\n\n"
      "A number without a unit is in the unit shown. `a.b` means the key `b` inside `a`, and `a[]` "
      "means an item of the\n"
      "list `a`. The error terms of a three-axis sensor take one value for all axes, or a list of "
      "three.\n";
  page += "\n## The file\n\n" + table_of(common, "");
  page += "\n## Each variable\n\n" + table_of(common, "variables.<name>.");
  page += "\n## Each plant\n\n" + table_of(common, "plants.<name>.");
  page += "\n## Each bridge\n\n" + table_of(common, "bridges.<name>.");
  page += "\n## Each message that a CAN bridge sends\n\n" +
          table_of(common, "bridges.<name>.send.<name>.");
  page += "\n## Each platform\n\n" + table_of(common, "platforms.<name>.");
  page += "\n## Each sensor\n\n" + table_of(common, "sensors.<name>.");
  for (const SensorType& type : sensor_types()) page += model_section(type);
  return page;
}

std::string starter_file() {
  const std::string_view text = trimmed(embedded_starter().front().content);
  const Node document = parse_yaml(text, {"starter", {}});
  Reader reader;
  read_plan(document, reader);
  std::map<int, std::string> help_by_line;  // of the first setting on each
  for (const Declaration& setting : reader.declarations()) {
    help_by_line.emplace(setting.node->location.line, setting.help);
  }
  std::string file;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    const auto help = help_by_line.find(++number);
    file += help == help_by_line.end() ? fmt::format("{}\n", line)
                                       : fmt::format("{:<39} # {}\n", line, help->second);
  }
  return file;
}

}  // namespace hilsense

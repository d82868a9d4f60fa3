#include "sim/tools/import/import.h"

#include "sim/base/text/strings.h"
#include "sim/cli/commands.h"
#include "sim/cli/rig.h"

namespace hilsense::cli {
namespace {

int import_rig(const Arguments& arguments) {
  const std::vector<std::string> folders = arguments.all("path");
  for (const std::string& folder : folders) {
    if (std::error_code problem; !std::filesystem::is_directory(folder, problem))
      throw InputError("--path: " + in_quotes(folder) + " is not a folder");
  }
  Imported imported = import_files({arguments.operands.begin(), arguments.operands.end()},
                                   {arguments.text("platform"), {folders.begin(), folders.end()}});
  const std::string source = joined(arguments.operands, ", ");
  const bool publishes = !imported.sensors.empty() || !imported.plants.empty();
  if (!publishes) imported.remark("it has no sensor; add one, or import a robot with it");

  // What no rate file may hold is refused now, and not when the result is first used.
  const std::string yaml = imported.to_yaml(source);
  const std::string stand_in = publishes ? "" : "sensors: {any: {type: range, rate: 1}}";
  std::vector<RigBridge> bridges;
  const Plan plan = read_plan(parse_yaml(yaml + stand_in, {source + ", as a rate file", {}}, false),
                              PlanUse::publishing, bridge_reader(bridges));
  for (const std::string& remark : imported.remarks()) tell("warning: " + remark);
  for (const std::string& warning : plan.warnings) {
    if (!warning.ends_with("no sensor uses it")) tell("warning: " + warning);
  }
  print(yaml);
  return success;
}

}  // namespace

Command import_command() {
  return {"import",
          "FILE...",
          "Turn Gazebo worlds and models, URDF and Kalibr files into one rate file",
          "hilsense import warehouse.world robot.urdf > rig.yaml",
          {{"platform", "NAME", "Put the sensors on a platform of this name"},
           {"path", "DIR", "Also look for models and packages here; may be repeated", true}},
          import_rig};
}

}  // namespace hilsense::cli

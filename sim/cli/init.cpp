#include <filesystem>

#include "sim/base/text/files.h"
#include "sim/cli/commands.h"
#include "sim/cli/rig.h"
#include "sim/plan/reference.h"

namespace hilsense::cli {
namespace {

int init(const Arguments& arguments) {
  std::vector<RigBridge> none;
  const std::string text =
      arguments.has("reference") ? settings_reference(bridge_reader(none)) : starter_file();
  if (arguments.operands.empty()) {
    print(text);
    return success;
  }
  const std::string& path = arguments.operands[0];
  std::error_code unknown;
  if (std::filesystem::exists(path, unknown) && !arguments.has("force"))
    throw InputError(path + " exists already; --force replaces it");
  check_writable(path);
  write_file(path, text);
  tell("wrote " + path);
  return success;
}

}  // namespace

Command init_command() {
  return {"init",
          "[FILE]",
          "Write a commented rate file to start from, by default to standard output",
          "hilsense init rig.yaml",
          {{"reference", "", "Write the table of every setting instead"},
           {"force", "", "Replace FILE if it exists"}},
          init};
}

}  // namespace hilsense::cli

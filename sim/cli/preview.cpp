#include "sim/tools/preview.h"

#include "sim/cli/commands.h"
#include "sim/cli/rig.h"
#include "sim/cli/shared_options.h"

namespace hilsense::cli {
namespace {

int print_preview(const Arguments& arguments) {
  const v1::Preview preview = arguments.has("scene")
                                  ? preview_of_scene(load_yaml(arguments.operands[0]))
                                  : preview_of(Rig(arguments).plan);
  print(preview.SerializeAsString());
  return success;
}

}  // namespace

/// For the viewer, which thus shows the very triangles that rays meet.
Command preview_command() {
  return {"preview",
          "FILE",
          "",
          "",
          Options{{"scene", "", "The file is the scene of a description"}} + override_options(),
          print_preview};
}

}  // namespace hilsense::cli

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/cli/commands.h"
#include "sim/cli/progress.h"
#include "sim/cli/shared_options.h"
#include "sim/tools/export/formats.h"

namespace hilsense::cli {
namespace {

bool is_live(const Node& platform) {
  const Node* trajectory = platform.find("trajectory");
  return trajectory != nullptr &&
         (lower_case(trajectory->scalar) == "live" || trajectory->find("live") != nullptr);
}

/// Data without its ground truth is of little use, so every platform gets some.
void ask_for_truth(Node& document) {
  Node* platforms = document.find("platforms");
  if (platforms == nullptr) return;
  for (Node& platform : platforms->children) {
    if (platform.kind == Node::Kind::map && !is_live(platform))
      merge_beneath(platform, parse_yaml("truth_rate: 100 Hz", {"export", {}}, false));
  }
}

int export_files(const Arguments& arguments) {
  RunOptions options = read_run_options(arguments);
  options.speed = 0;
  const std::optional<std::string> out = arguments.text("out");
  if (!out) throw InputError("export needs --out DIR");
  const std::size_t format = arguments.choice("format", export_format_names).value_or(0);
  const std::optional<std::size_t> depth = arguments.choice("depth", depth_format_names);
  if (depth && format != 0) throw InputError("--depth has no effect without --format csv");
  Node document = read_rate_file(arguments, arguments.operands[0]);
  ask_for_truth(document);
  const Plan plan = plan_from(document, PlanUse::exporting);
  options.duration_ns = plan.shortened(options.duration_ns);
  if (!options.duration_ns)
    throw InputError("export needs --duration T, or a path with 'at_end: stop'");
  const Backend backend = choose_backend(options);

  const std::filesystem::path path_out = *out;
  const bool names_a_file =
      export_format_names.at(format) == "mf4" && path_out.extension() == ".mf4";
  const std::filesystem::path single =
      names_a_file ? path_out
                   : std::filesystem::path(arguments.operands[0]).replace_extension(".mf4");
  OutputFolder folder(names_a_file ? std::filesystem::absolute(path_out).parent_path() : path_out,
                      arguments.has("force"));
  {
    Progress progress(*options.duration_ns);
    export_as(format, {plan, backend, *options.duration_ns, folder, single.filename(),
                       [&](std::int64_t time_ns) { progress.reached(time_ns); },
                       static_cast<DepthFormat>(depth.value_or(0))});
  }
  for (const auto& [path, names] : folder.leftovers()) {
    if (names.empty()) continue;
    tell(fmt::format("warning: {} still holds {} older file(s), such as {}",
                     printable(path.string()), names.size(), *names.begin()));
  }
  tell(fmt::format("wrote {} in {} file(s) to {}", format_duration(*options.duration_ns),
                   folder.files(), *out));
  return success;
}

}  // namespace

Command export_command() {
  const Options own{
      {"duration", "T", "Simulated time to cover"},
      {"out", "DIR", "Where the files go"},
      {"format", "NAME", "csv (the default; with PLY and PNG), mf4 for one MDF4 file, or wav"},
      {"depth", "NAME", "Depth images as png, in millimetres (the default), or as pfm, in metres"},
      {"force", "", "Replace files that exist"}};
  return {"export",
          "FILE",
          "Write every topic to files, unpaced and without sockets",
          "hilsense export car.yaml --duration 60s --out data",
          own + backend_options() + override_options(),
          export_files};
}

}  // namespace hilsense::cli

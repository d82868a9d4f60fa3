#include "sim/cli/report_files.h"

#include <algorithm>

#include "sim/text/files.h"

namespace hilsense::cli {

void check_report_paths(const Arguments& arguments, const std::vector<std::string>& options) {
  for (const std::string& option : options) {
    const auto path = arguments.text(option);
    if (!path || *path == "-") continue;
    check_writable(*path);
    std::error_code absent;
    if (!arguments.operands.empty() &&
        std::filesystem::equivalent(*path, arguments.operands[0], absent)) {
      throw InputError("--" + option + " would overwrite " + *path + ", which is the input");
    }
  }
}

void write_reports(const Arguments& arguments, const std::string& text,
                   const std::map<std::string, std::function<std::string()>>& reports) {
  const bool prints_a_report = std::ranges::any_of(
      reports, [&](const auto& report) { return arguments.text(report.first) == "-"; });
  (prints_a_report ? tell : print)(text);
  for (const auto& [option, write] : reports) {
    const auto path = arguments.text(option);
    if (path == "-") {
      print(write());
    } else if (path) {
      write_file(*path, write());
    }
  }
}

}  // namespace hilsense::cli

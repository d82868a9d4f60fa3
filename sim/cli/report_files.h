// Options such as --json F, each of which writes one form of a command's result.
#pragma once

#include <functional>
#include <map>

#include "sim/cli/command.h"

namespace hilsense::cli {

/// Finds a bad path before the work is done, so that it does not cost a long run.
void check_report_paths(const Arguments& arguments, const std::vector<std::string>& options);

/// Prints the text, and writes each report that was asked for. If one of them goes to standard
/// output, as F = - says, the text goes to standard error.
void write_reports(const Arguments& arguments, const std::string& text,
                   const std::map<std::string, std::function<std::string()>>& reports);

}  // namespace hilsense::cli

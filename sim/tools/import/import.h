#pragma once

#include <filesystem>
#include <optional>

#include "sim/tools/import/imported.h"

namespace hilsense {

struct ImportOptions {
  std::optional<std::string> platform;  // the name for the first robot, and for loose sensors
  std::vector<std::filesystem::path> folders;  // in which to look for models and packages
};

/// Tells each file's format from its content. Throws InputError with the file and the line.
Imported import_files(const std::vector<std::filesystem::path>& files,
                      const ImportOptions& options);

}  // namespace hilsense

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/config/reader.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// A change to the rate file from the command line.
struct Override {
  std::string assignment;  // KEY=VALUE
  std::string option;      // as the user wrote it, for messages
};

/// Throws one InputError that lists everything wrong with the file.
Plan load_plan(const std::filesystem::path& path, const std::vector<Override>& overrides);

/// The same for a document, leaving what it declared in `reader`.
Plan read_plan(const Node& document, Reader& reader);

}  // namespace hilsense

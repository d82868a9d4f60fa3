#pragma once

#include <filesystem>

#include "sim/plan/plants/plant.h"

namespace hilsense {

/// A plant that is someone else's code.
struct ForeignPlant {
  std::string name;
  std::size_t inputs;
  std::size_t outputs;
  std::int64_t timeout_ns;  // for each call, in real time
  /// Called in the plant's process, with an empty folder of its own.
  std::function<std::unique_ptr<Plant>(const std::filesystem::path& folder)> make;
};

/// Runs it in a process of its own. If that throws, crashes, exits or hangs, the call throws, with
/// the last lines that it printed. Neither the process nor its folder outlives the result or this
/// program, however it ends.
std::unique_ptr<Plant> in_own_process(const ForeignPlant& plant);

}  // namespace hilsense

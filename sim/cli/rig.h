// A rate file with its bridges, which only the command line can start.
#pragma once

#include "sim/cli/protocols.h"
#include "sim/plan/load.h"
#include "sim/publish/options.h"

namespace hilsense::cli {

/// One entry of `bridges`.
struct RigBridge : BoundBridge {
  std::string name;
  std::string protocol;
  std::string place;  // in the file, for messages
  bool uses_control;
  std::optional<bool> waits_for_peer;
  std::optional<bool> is_strict;
};

/// It adds each bridge that it reads to `read`, which must outlive it.
BridgeReader bridge_reader(std::vector<RigBridge>& read);

struct Rig {
  /// From the first operand. It tells of the file's warnings.
  explicit Rig(const Arguments& arguments);

  /// Throws InputError if this program cannot publish it. Gives the options with its duration.
  RunOptions prepare(RunOptions options) const;

  std::vector<RigBridge> bridges;
  Plan plan;
};

}  // namespace hilsense::cli

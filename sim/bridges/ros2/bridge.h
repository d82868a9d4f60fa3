#pragma once

#include "sim/bridges/ros2/inbox.h"
#include "sim/formats/config/section.h"

namespace hilsense::bridges {
namespace ros2 {

struct Graph {
  Network network;
  Receipts receipts;  // with the commands of every drive
  std::string summary;

  /// Reads `receive`. Throws InputError if the run cannot be put on the network.
  static Graph read(Network network, Section& section, const v1::Describe& run);
};

}  // namespace ros2

/// Publishes every topic of the run, and writes its variables, until it ends.
void bridge_ros2(const Session& session, const ros2::Graph& graph);

}  // namespace hilsense::bridges

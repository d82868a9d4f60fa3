#pragma once

#include "sim/bridges/ros2/inbox.h"
#include "sim/formats/config/section.h"

namespace hilsense::bridges::ros2 {

inline constexpr std::size_t most_dds_topics = 2000;

/// A run's place on the ROS network, as the settings give it.
struct Graph {
  Network network;
  Receipts receipts;  // with the commands of every drive
  std::string summary;

  /// Reads `receive`. Throws InputError if the run cannot be put on the network.
  static Graph read(Network network, Section& section, const v1::Describe& run);
};

}  // namespace hilsense::bridges::ros2

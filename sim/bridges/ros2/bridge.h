#pragma once

#include "sim/bridges/ros2/graph.h"

namespace hilsense::bridges {
/// Publishes every topic of the run, and writes its variables, until it ends.
void bridge_ros2(const Session& session, const ros2::Graph& graph);

}  // namespace hilsense::bridges

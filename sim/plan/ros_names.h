// The `ros` sections, which name topics and frames for `bridge ros2` and `record --ros2`.
#pragma once

#include <optional>

#include <hilsense/v1/run.pb.h>

#include "sim/formats/config/section.h"

namespace hilsense {

v1::RosNames read_ros_names(Section& sensor, bool is_range_finder);
std::optional<v1::RosPlatform> read_ros_platform(Section& platform);
v1::RosDrive read_ros_drive(Section& plant);

}  // namespace hilsense

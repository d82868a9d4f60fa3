// The message types that are spoken here, by names such as "sensor_msgs/Imu".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/formats/mcap/records.h"

namespace hilsense::bridges::ros2 {

struct Field {
  std::string_view type;
  std::string_view name;
  std::size_t capacity = 0;  // of a fixed array
  bool is_sequence = false;
};

/// Without its constants. Nothing for a type such as "float64".
std::vector<Field> fields_of(std::string_view type);
/// The type, and then each that it uses.
std::vector<std::string_view> types_in(std::string_view type);

mcap::Schema schema_of(const std::string& type);
/// "sensor_msgs/msg/Imu"
std::string full_name(std::string_view type);
/// "sensor_msgs::msg::dds_::Imu_"
std::string dds_name(std::string_view type);
/// As in REP 2016. Nodes and bags carry it beside the name.
std::string type_hash(std::string_view type);

}  // namespace hilsense::bridges::ros2

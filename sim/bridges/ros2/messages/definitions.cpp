#include "sim/bridges/ros2/messages/definitions.h"

#include <algorithm>

#include "sim/base/text/strings.h"

namespace hilsense::bridges::ros2 {
namespace {

/// As ROS 2 Jazzy has them. A semicolon stands for the end of a line.
const std::map<std::string_view, std::string_view> definitions{
    {"builtin_interfaces/Time", "int32 sec;uint32 nanosec"},
    {"std_msgs/Header", "builtin_interfaces/Time stamp;string frame_id"},
    {"std_msgs/MultiArrayDimension", "string label;uint32 size;uint32 stride"},
    {"std_msgs/MultiArrayLayout", "std_msgs/MultiArrayDimension[] dim;uint32 data_offset"},
    {"std_msgs/Float32MultiArray", "std_msgs/MultiArrayLayout layout;float32[] data"},
    {"std_msgs/Float64MultiArray", "std_msgs/MultiArrayLayout layout;float64[] data"},
    {"std_msgs/Int32MultiArray", "std_msgs/MultiArrayLayout layout;int32[] data"},
    {"std_msgs/Int64MultiArray", "std_msgs/MultiArrayLayout layout;int64[] data"},
    {"std_msgs/Bool", "bool data"},
    {"std_msgs/Int8", "int8 data"},
    {"std_msgs/UInt8", "uint8 data"},
    {"std_msgs/Int16", "int16 data"},
    {"std_msgs/UInt16", "uint16 data"},
    {"std_msgs/Int32", "int32 data"},
    {"std_msgs/UInt32", "uint32 data"},
    {"std_msgs/Int64", "int64 data"},
    {"std_msgs/Float32", "float32 data"},
    {"std_msgs/Float64", "float64 data"},
    {"rosgraph_msgs/Clock", "builtin_interfaces/Time clock"},

    {"rmw_dds_common/Gid", "uint8[16] data"},
    {"rmw_dds_common/NodeEntitiesInfo",
     "string<=256 node_namespace;string<=256 node_name;rmw_dds_common/Gid[] reader_gid_seq;"
     "rmw_dds_common/Gid[] writer_gid_seq"},
    {"rmw_dds_common/ParticipantEntitiesInfo",
     "rmw_dds_common/Gid gid;rmw_dds_common/NodeEntitiesInfo[] node_entities_info_seq"},

    {"geometry_msgs/Vector3", "float64 x;float64 y;float64 z"},
    {"geometry_msgs/Point", "float64 x;float64 y;float64 z"},
    {"geometry_msgs/Quaternion", "float64 x;float64 y;float64 z;float64 w"},
    {"geometry_msgs/QuaternionStamped",
     "std_msgs/Header header;geometry_msgs/Quaternion quaternion"},
    {"geometry_msgs/Pose", "geometry_msgs/Point position;geometry_msgs/Quaternion orientation"},
    {"geometry_msgs/PoseWithCovariance", "geometry_msgs/Pose pose;float64[36] covariance"},
    {"geometry_msgs/Twist", "geometry_msgs/Vector3 linear;geometry_msgs/Vector3 angular"},
    {"geometry_msgs/TwistStamped", "std_msgs/Header header;geometry_msgs/Twist twist"},
    {"geometry_msgs/TwistWithCovariance", "geometry_msgs/Twist twist;float64[36] covariance"},
    {"geometry_msgs/Transform",
     "geometry_msgs/Vector3 translation;geometry_msgs/Quaternion rotation"},
    {"geometry_msgs/TransformStamped",
     "std_msgs/Header header;string child_frame_id;geometry_msgs/Transform transform"},
    {"tf2_msgs/TFMessage", "geometry_msgs/TransformStamped[] transforms"},
    {"nav_msgs/Odometry",
     "std_msgs/Header header;string child_frame_id;geometry_msgs/PoseWithCovariance pose;"
     "geometry_msgs/TwistWithCovariance twist"},

    {"sensor_msgs/Imu",
     "std_msgs/Header header;geometry_msgs/Quaternion orientation;"
     "float64[9] orientation_covariance;geometry_msgs/Vector3 angular_velocity;"
     "float64[9] angular_velocity_covariance;geometry_msgs/Vector3 linear_acceleration;"
     "float64[9] linear_acceleration_covariance"},
    {"sensor_msgs/NavSatStatus",
     "int8 STATUS_UNKNOWN=-2;int8 STATUS_NO_FIX=-1;int8 STATUS_FIX=0;int8 STATUS_SBAS_FIX=1;"
     "int8 STATUS_GBAS_FIX=2;uint16 SERVICE_UNKNOWN=0;uint16 SERVICE_GPS=1;"
     "uint16 SERVICE_GLONASS=2;uint16 SERVICE_COMPASS=4;uint16 SERVICE_GALILEO=8;"
     "int8 status;uint16 service"},
    {"sensor_msgs/NavSatFix",
     "uint8 COVARIANCE_TYPE_UNKNOWN=0;uint8 COVARIANCE_TYPE_APPROXIMATED=1;"
     "uint8 COVARIANCE_TYPE_DIAGONAL_KNOWN=2;uint8 COVARIANCE_TYPE_KNOWN=3;"
     "std_msgs/Header header;sensor_msgs/NavSatStatus status;float64 latitude;float64 longitude;"
     "float64 altitude;float64[9] position_covariance;uint8 position_covariance_type"},
    {"sensor_msgs/MagneticField",
     "std_msgs/Header header;geometry_msgs/Vector3 magnetic_field;"
     "float64[9] magnetic_field_covariance"},
    {"sensor_msgs/FluidPressure", "std_msgs/Header header;float64 fluid_pressure;float64 variance"},
    {"sensor_msgs/Temperature", "std_msgs/Header header;float64 temperature;float64 variance"},
    {"sensor_msgs/Range",
     "uint8 ULTRASOUND=0;uint8 INFRARED=1;std_msgs/Header header;uint8 radiation_type;"
     "float32 field_of_view;float32 min_range;float32 max_range;float32 range;float32 variance"},
    {"sensor_msgs/JointState",
     "std_msgs/Header header;string[] name;float64[] position;float64[] velocity;float64[] effort"},
    {"sensor_msgs/LaserScan",
     "std_msgs/Header header;float32 angle_min;float32 angle_max;float32 angle_increment;"
     "float32 time_increment;float32 scan_time;float32 range_min;float32 range_max;"
     "float32[] ranges;float32[] intensities"},
    {"sensor_msgs/PointField",
     "uint8 INT8=1;uint8 UINT8=2;uint8 INT16=3;uint8 UINT16=4;uint8 INT32=5;uint8 UINT32=6;"
     "uint8 FLOAT32=7;uint8 FLOAT64=8;string name;uint32 offset;uint8 datatype;uint32 count"},
    {"sensor_msgs/PointCloud2",
     "std_msgs/Header header;uint32 height;uint32 width;sensor_msgs/PointField[] fields;"
     "bool is_bigendian;uint32 point_step;uint32 row_step;uint8[] data;bool is_dense"},
    {"sensor_msgs/Image",
     "std_msgs/Header header;uint32 height;uint32 width;string encoding;uint8 is_bigendian;"
     "uint32 step;uint8[] data"},
    {"sensor_msgs/RegionOfInterest",
     "uint32 x_offset;uint32 y_offset;uint32 height;uint32 width;bool do_rectify"},
    {"sensor_msgs/CameraInfo",
     "std_msgs/Header header;uint32 height;uint32 width;string distortion_model;float64[] d;"
     "float64[9] k;float64[9] r;float64[12] p;uint32 binning_x;uint32 binning_y;"
     "sensor_msgs/RegionOfInterest roi"},
};

void add_with_those_it_uses(std::string_view type, std::vector<std::string_view>& types) {
  if (!definitions.contains(type) || std::ranges::count(types, type) > 0) return;
  types.push_back(type);
  for (const Field& field : fields_of(type)) add_with_those_it_uses(field.type, types);
}

}  // namespace

std::vector<Field> fields_of(std::string_view type) {
  std::vector<Field> fields;
  if (!definitions.contains(type)) return fields;
  for (const std::string_view line : split(definitions.at(type), ';')) {
    const std::vector<std::string_view> words = words_of(line, " []");
    if (words.back().find('=') != npos) continue;
    const double capacity = words.size() == 3 ? to_number(words[1]).value_or(0) : 0;
    fields.push_back(
        {words[0], words.back(), static_cast<std::size_t>(capacity), line.find("[]") != npos});
  }
  return fields;
}

std::vector<std::string_view> types_in(std::string_view type) {
  std::vector<std::string_view> types;
  add_with_those_it_uses(type, types);
  return types;
}

mcap::Schema schema_of(const std::string& type) {
  constexpr std::size_t rule_length = 80;
  std::string text;
  for (const std::string_view one : types_in(type)) {
    if (one != type) text.append(rule_length, '=').append("\nMSG: ").append(one).append("\n");
    text += replaced(std::string(definitions.at(one)), ";", "\n") + "\n";
  }
  return {full_name(type), "ros2msg", text};
}

std::string full_name(std::string_view type) { return replaced(std::string(type), "/", "/msg/"); }

std::string dds_name(std::string_view type) {
  return replaced(std::string(type), "/", "::msg::dds_::") + "_";
}

}  // namespace hilsense::bridges::ros2

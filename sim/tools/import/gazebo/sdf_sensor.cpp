#include "sim/tools/import/gazebo/sdf_sensor.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"

namespace hilsense::gazebo {

bool is_known_sensor(const Element& sensor) { return SdfSensor::carrier_of(sensor) != nullptr; }

void carry_sensor(const Model::Part& sensor, Robot& robot, Importer& importer) {
  SdfSensor(sensor, robot, importer).carry_over();
}

SdfSensor::Carry SdfSensor::carrier_of(const Element& sensor) {
  static const std::vector<std::pair<std::string_view, Carry>> carriers{
      {"imu", &SdfSensor::carry_imu},
      {"magnetometer", &SdfSensor::carry_magnetometer},
      {"air_pressure", &SdfSensor::carry_barometer},
      {"air_speed", &SdfSensor::carry_airspeed},
      {"navsat gps", &SdfSensor::carry_gnss},
      {"ray gpu_ray lidar gpu_lidar", &SdfSensor::carry_lidar},
      {"sonar", &SdfSensor::carry_sonar},
      {"camera multicamera depth depth_camera rgbd rgbd_camera segmentation segmentation_camera",
       &SdfSensor::carry_cameras}};
  const std::string type = lower_case(sensor.text("@type"));
  for (const auto& [types, carry] : carriers) {
    if (std::ranges::count(words_of(types), type) > 0) return carry;
  }
  return nullptr;
}

void SdfSensor::carry_over() {
  constexpr double rate_if_unset_hz = 100;
  const std::string name = in_quotes(element_.name());
  for (const Element& plugin : element_.children("plugin")) {
    if (plugin.text("@filename").starts_with("libgazebo_ros")) plugin_ = plugin;
  }
  rate_hz_ = element_.number("update_rate").value_or(0);
  if (rate_hz_ <= 0) {
    rate_hz_ = rate_if_unset_hz;
    importer_.remark(element_,
                     fmt::format("{} has no update_rate, so it is given {} Hz", name, rate_hz_));
  }
  if (!robot_.ros.is_rigid(part_.link))
    importer_.remark(element_, name + " is not on a fixed joint, and stays where it starts");
  (this->*carrier_of(element_))();
  // The pose is the mount; the others only concern Gazebo's own display and statistics.
  for (const char* key : {"pose", "always_on", "alwaysOn", "visualize", "enable_metrics"})
    element_[key].mark_read();
  importer_.drop_unread(element_, sensor_->name.substr(sensor_->name.rfind('/') + 1));
}

void SdfSensor::add(const std::string& type, const std::string& suffix, const Pose& offset) {
  sensor_ = &importer_.imported.add_sensor(element_.name() + suffix, type, robot_.holder);
  sensor_->set("rate", rate_hz_);
  sensor_->set_pose(mount_ = part_.pose * offset, "mount.");
}

std::string SdfSensor::topic(const std::string& classic) const {
  const std::string own = element_.text("topic");
  if (!plugin_) return own == "__default__" ? "" : own;
  const std::string old = plugin_.text("topicName");
  return remapped(plugin_, old.empty() ? classic : old);
}

void SdfSensor::name_in_ros(const std::string& topic, const Element& camera) {
  if (const std::string name = robot_.ros.topic(element_, topic); !name.empty())
    sensor_->set_text("ros.topic", name);
  std::string given = camera.text("optical_frame_id");
  for (const std::string& other :
       {plugin_.any_text({"frame_name", "frameName"}),
        element_.any_text({"frame_id", "gz_frame_id", "ignition_frame_id"})})
    given = given.empty() ? other : given;
  if (given.starts_with('/')) given.erase(0, 1);
  const Pose optical{{}, from_roll_pitch_yaw({-pi / 2, 0, -pi / 2})};
  const bool is_camera = carrier_of(element_) == &SdfSensor::carry_cameras;
  const std::string frame =
      robot_.ros.frame_at(is_camera ? mount_ * optical : mount_, part_, given, is_camera);
  if (!frame.empty()) sensor_->set_text("ros.frame", frame);
}

}  // namespace hilsense::gazebo

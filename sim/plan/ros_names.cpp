#include "sim/plan/ros_names.h"

#include <set>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/common_settings.h"
#include "sim/wire/ros_topic.h"
#include "sim/wire/topic_info.h"

namespace hilsense {
namespace {

std::string ros_name_in(const Node& node) {
  constexpr std::size_t longest = 200;
  std::string name = node.scalar.substr(node.scalar.starts_with('/') ? 1 : 0);
  if (name.empty() || name.size() > longest || printable(name) != name)
    throw InputError("a name has from 1 to 200 printable characters");
  return name;
}

std::string read_ros_name(Section& section, const Setting& setting, bool is_topic = false) {
  std::string name;
  section.custom(setting, "", [&](const Node& node) {
    if (is_topic && !is_ros_topic(ros_name_in(node)))
      throw InputError(in_quotes(node.scalar) + " is no ROS name; " + std::string(ros_topic_rule));
    return name = ros_name_in(node);
  });
  return name;
}

}  // namespace

v1::RosNames read_ros_names(Section& sensor, bool is_range_finder) {
  Section ros = sensor.child({"ros", "Its names in ROS 2"});
  v1::RosNames names;
  names.set_topic(read_ros_name(
      ros,
      {"topic", "The topic of its main message, such as its image; if absent, made from its name"},
      true));
  names.set_frame(read_ros_name(
      ros, {"frame", "The `frame_id` of its messages; if absent, made from its name"}));
  names.set_is_ultrasound(ros.choice({"radiation", "range: The `radiation_type` of its messages"},
                                     {"infrared", "ultrasound"}, 0) == 1);
  ros.only_with("radiation", is_range_finder, "'type: range'");
  return names;
}

std::optional<v1::RosPlatform> read_ros_platform(Section& platform) {
  Section ros = platform.child({"ros", "Its frames in ROS 2"});
  v1::RosPlatform frames;
  frames.set_platform(platform.name());
  frames.set_frame(read_ros_name(ros, {"frame", "Its own frame; if absent, a `base_link`"}));
  std::set<std::string> known{frames.frame()};
  for (Section& item : ros.items({"links", "List of further frames that are fixed on it"})) {
    v1::RosLink& link = *frames.add_links();
    link.set_name(read_ros_name(item, {"name", "The frame's name"}));
    item.require("name");
    const std::string parent = read_ros_name(
        item, {"parent", "An earlier link to hang it from; if absent, the platform's own frame"});
    if (parent != frames.frame()) link.set_parent(parent);
    *link.mutable_pose() = mount_of(read_pose(item, "the platform's frame, whatever the parent"));
    if (!parent.empty() && !known.contains(parent))
      item.error("parent", "no earlier link is called " + in_quotes(parent));
    if (!link.name().empty() && !known.insert(link.name()).second)
      item.error("name", in_quotes(link.name()) + " is there twice");
  }
  if (ros.given() && platform.has("count"))
    platform.error("ros", "the members of a fleet cannot have names of their own");
  return ros.given() ? std::optional(frames) : std::nullopt;
}

v1::RosDrive read_ros_drive(Section& plant) {
  Section ros = plant.child({"ros", "drive: Its names in ROS 2"});
  v1::RosDrive names;
  names.set_command_topic(
      read_ros_name(ros, {"command", "The topic of its commands; if absent, `cmd_vel`"}, true));
  names.set_odometry_topic(
      read_ros_name(ros, {"odometry", "The topic of its odometry; if absent, `odom`"}, true));
  names.set_odometry_frame(
      read_ros_name(ros, {"frame", "The frame of its odometry; if absent, `odom`"}));
  names.set_omits_transform(
      !ros.flag({"publish_tf",
                 "Whether it sends the transform from that frame; turn it off if a filter does"},
                true));
  ros.custom_list({"wheel_joints", "The wheels in `joint_states`, left and right by turns"}, "",
                  [&](const Node& node) { return *names.add_wheel_joints() = ros_name_in(node); });
  ros.custom_list({"steering_joints", "The steering joints, likewise"}, "", [&](const Node& node) {
    return *names.add_steering_joints() = ros_name_in(node);
  });
  return names;
}

}  // namespace hilsense

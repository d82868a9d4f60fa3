// The DiffDrive and AckermannSteering systems, and the plugins of Gazebo Classic that they
// replaced.
#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/robot.h"

namespace hilsense::gazebo {
namespace {

using Joints = std::vector<const Model::Joint*>;

std::string kind_of_plugin(const Element& plugin) {
  return replaced(replaced(lower_case(plugin.text("@filename")), "-", ""), "_", "");
}

std::optional<double> any_number(const Element& plugin, std::initializer_list<const char*> keys) {
  std::optional<double> first;
  for (const char* key : keys) {
    for (const Element& given : plugin.children(key)) {
      if (const std::optional<double> value = given.number(""); !first) first = value;
    }
  }
  return first;
}

Joints joints_named(const Element& plugin, const Model& model,
                    std::initializer_list<const char*> keys) {
  Joints found;
  for (const char* key : keys) {
    for (const Element& given : plugin.children(key)) {
      const std::string name = given.text();
      const auto joint = std::ranges::find_if(model.joints, [&](const Model::Joint& one) {
        return one.name == name || one.name.ends_with("::" + name);
      });
      if (joint != model.joints.end()) found.push_back(&*joint);
    }
  }
  return found;
}

void name_joints(ImportedEntry& plant, const char* key, const Joints& left, const Joints& right) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i)
    names.insert(names.end(), {yaml_text(left[i]->name), yaml_text(right[i]->name)});
  if (!names.empty()) plant.set(key, "[" + joined(names, ", ") + "]");
}

/// A car turns about its rearmost axle, and a skid-steered vehicle about its middle.
Vec3 centre_of(const Joints& joints, bool takes_rearmost) {
  Vec3 sum;
  for (const Model::Joint* joint : joints) sum += joint->pose.position;
  if (joints.empty()) return sum;
  if (!takes_rearmost) return 1.0 / static_cast<double>(joints.size()) * sum;
  return std::ranges::min(joints, {}, [](auto joint) { return joint->pose.position.x; })
      ->pose.position;
}

std::optional<double> radius_of(const Joints& wheels, const Robot& robot) {
  for (const Shape& shape : robot.shapes) {
    if (wheels.empty() || shape.visual->link != wheels[0]->child) continue;
    const Vec3 size = shape.extent().high - shape.extent().low;
    return std::max(std::min(size.x, size.y), std::min(std::max(size.x, size.y), size.z)) / 2;
  }
  return std::nullopt;
}

void carry_limits(const Element& plugin, bool is_ackermann, ImportedEntry& plant,
                  const Importer& importer) {
  const auto carry = [&](const char* key, std::initializer_list<const char*> keys, double most) {
    if (const auto limit = any_number(plugin, keys); limit > 0)
      plant.set(key, std::min(*limit, most));
  };
  carry("max_speed", {"max_linear_velocity", "max_velocity", "max_speed"}, 100);
  if (const auto lowest = any_number(plugin, {"min_linear_velocity", "min_velocity"}))
    plant.set("max_reverse_speed", std::clamp(-*lowest, 0.0, 100.0));
  carry("max_turn_rate", {"max_angular_velocity", "max_velocity"}, 100);
  carry("max_acceleration",
        {"max_linear_acceleration", "max_acceleration", "max_wheel_acceleration",
         "wheelAcceleration"},
        1e6);
  if (is_ackermann) {
    if (const auto lock = any_number(plugin, {"steering_limit", "max_steer"}); lock > 0)
      plant.set("max_steering_angle", fmt::format("{:.10g} rad", std::min(*lock, 1.5)));
  } else {
    carry("max_angular_acceleration", {"max_angular_acceleration", "max_acceleration"}, 1e6);
  }
  for (const std::string what :
       {"acceleration", "linear_acceleration", "angular_acceleration", "angular_velocity"}) {
    const std::optional<double> lower = plugin.number("min_" + what);
    if (lower && plugin.number("max_" + what) != -*lower)
      importer.drop(plugin["min_" + what], "min_" + what + ", which differs from its maximum");
  }
}

void carry_body(const Robot& robot, Vec3 foot, double radius, double separation,
                ImportedEntry& plant) {
  Extent all;
  for (const double side : {-1, 1})
    all.include(foot + Vec3{side * radius, side * separation / 2, 2 * radius});
  for (const Shape& shape : robot.shapes) {
    for (const Vec3& corner : shape.extent().corners())
      all.include((shape.pose * Pose{corner, {}}).position);
  }
  all.low.z = foot.z + radius / 2;  // it rolls over what is lower
  plant.set("body.size", all.high - all.low);
  plant.set("body.position", all.centre());
}

void carry_names(const Element& plugin, bool is_classic, Robot& robot, ImportedEntry& plant,
                 Importer& importer) {
  const auto topic = [&](const char* key, std::initializer_list<const char*> keys,
                         const char* usual) {
    std::string name = plugin.any_text(keys);
    if (name.empty()) name = usual;
    name = robot.ros.topic(plugin, is_classic ? remapped(plugin, name) : name);
    if (!name.empty()) plant.set_text(key, name);
  };
  topic("ros.command", {"topic", "command_topic", "commandTopic"}, "cmd_vel");
  topic("ros.odometry", {"odom_topic", "odometry_topic", "odometryTopic"}, "odom");
  const std::string frame = plugin.any_text({"frame_id", "odometry_frame", "odometryFrame"});
  plant.set_text("ros.frame", robot.ros.frame(frame.empty() ? "odom" : frame));
  const std::string base =
      plugin.any_text({"child_frame_id", "robot_base_frame", "robotBaseFrame"});
  if (!base.empty() && base != robot.ros.base()) {
    importer.remark(plugin, fmt::format("odometry leads to the root of the tree, {}, and not to {}",
                                        in_quotes(robot.ros.base()), in_quotes(base)));
  }
  if (!plugin.flag("publish_odom_tf", true) || !plugin.flag("publishOdomTF", true))
    plant.set("ros.publish_tf", "false");
  if (!plugin.flag("publish_odom", true))
    importer.drop(plugin["publish_odom"], "publish_odom; the odometry is always published");
  for (const char* key : {"tf_topic", "num_wheel_pairs"}) plugin[key].mark_read();
}

}  // namespace

bool is_drive_plugin(const Element& plugin) {
  const std::string kind = kind_of_plugin(plugin);
  return std::ranges::any_of(std::array{"diffdrive", "ackermann", "skidsteer"},
                             [&](const char* word) { return kind.find(word) != npos; });
}

Vec3 carry_drive(const Element& plugin, Robot& robot, Importer& importer) {
  const bool is_ackermann = kind_of_plugin(plugin).find("ackermann") != npos;
  const auto joints = [&](std::initializer_list<const char*> keys) {
    return joints_named(plugin, robot.model, keys);
  };
  const Joints left = joints({"left_joint", "leftJoint", "rear_left_joint", "leftRearJoint",
                              "leftFrontJoint", "front_left_joint"});
  const Joints right = joints({"right_joint", "rightJoint", "rear_right_joint", "rightRearJoint",
                               "rightFrontJoint", "front_right_joint"});
  const Joints left_steering = joints({"left_steering_joint"});
  const Vec3 left_hub = centre_of(left, is_ackermann);
  const Vec3 right_hub = centre_of(right, is_ackermann);
  const bool has_hubs = !left.empty() && !right.empty();
  const Vec3 axle = has_hubs ? 0.5 * (left_hub + right_hub) : Vec3{};
  if (!has_hubs)
    importer.remark(plugin,
                    "its wheels' joints are not in the model, so its axle is put at the origin");

  const std::optional<double> diameter = any_number(plugin, {"wheel_diameter", "wheelDiameter"});
  const double radius =
      any_number(plugin, {"wheel_radius"})
          .value_or(diameter ? *diameter / 2 : radius_of(left, robot).value_or(0.2));
  const double separation = any_number(plugin, {"wheel_separation", "wheelSeparation"})
                                .value_or(left_hub.y > right_hub.y ? left_hub.y - right_hub.y : 1);
  ImportedEntry& plant =
      importer.imported.plants.emplace_back(ImportedEntry{robot.holder.platform + "_base"});
  if (plant.name.find_first_of("+-0123456789") == 0) plant.name.insert(0, "n");
  plant.set("type", "drive");
  plant.set_text("platform", robot.holder.platform);
  if (is_ackermann) {
    const double ahead = left_steering.empty() ? 1 : left_steering[0]->pose.position.x - axle.x;
    plant.set("steering", "ackermann");
    plant.set("wheelbase", any_number(plugin, {"wheel_base"}).value_or(ahead));
  }
  plant.set("wheel_radius", radius);
  plant.set("wheel_separation", separation);
  if (std::hypot(axle.x, axle.y) > 1e-9) plant.set("axle", Vec3{axle.x, axle.y, 0});
  carry_limits(plugin, is_ackermann, plant, importer);
  plant.set("command_timeout", "0.5 s  # with 0 it drives on, as in Gazebo");
  const Vec3 foot = axle - Vec3{0, 0, has_hubs ? radius : 0};
  carry_body(robot, foot, radius, separation, plant);
  carry_names(plugin, plugin.text("@filename").starts_with("libgazebo"), robot, plant, importer);
  name_joints(plant, "ros.wheel_joints", left, right);
  name_joints(plant, "ros.steering_joints", left_steering, joints({"right_steering_joint"}));
  if (const auto rate = any_number(plugin, {"odom_publish_frequency", "update_rate", "updateRate"});
      rate > 0)
    importer.imported.variables.emplace_back(ImportedEntry{plant.name + "/odometry"})
        .set("rate", *rate);
  importer.drop_unread(plugin, plugin.name());
  return foot;
}

}  // namespace hilsense::gazebo

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/robot.h"
#include "sim/wire/ros_topic.h"

namespace hilsense::gazebo {
namespace {

bool coincide(const Pose& a, const Pose& b) {
  const Pose apart = inverse(a) * b;
  return norm(apart.position) < 5e-4 && norm(apart.rotation.to_vector()) < 1.9e-3;
}

}  // namespace

RosGraph::RosGraph(const Model& model, std::string platform, Importer& importer,
                   std::map<std::string, std::string>& owners)
    : platform_(std::move(platform)), importer_(importer), owners_(owners) {
  std::map<std::string, Pose> poses;
  std::multimap<std::string, std::string> fixed_children;
  std::set<std::string> children;
  for (const Model::Part& link : model.links) poses[link.link] = link.pose;
  for (const Model::Joint& joint : model.joints) {
    if (!poses.contains(joint.parent) || !poses.contains(joint.child) || joint.parent == "world")
      continue;
    children.insert(joint.child);
    if (joint.is_fixed) fixed_children.emplace(joint.parent, joint.child);
  }
  const auto root = std::ranges::find_if(model.links, [&](const Model::Part& link) {
    return !children.contains(link.link) && link.link != "world";
  });
  const bool is_base = root != model.links.end() && coincide(root->pose, {});
  base_ = is_base ? root->link : poses.contains("base_footprint") ? "base" : "base_footprint";
  add({base_, "", {}, true});
  if (root != model.links.end()) add({root->link, base_, root->pose});
  for (std::size_t i = 0; i < links_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    for (auto [next, end] = fixed_children.equal_range(links_[i].name); next != end; ++next)
      add({next->second, next->first, poses[next->second]});
  }
}

void RosGraph::add(Link link) {
  if (places_.emplace(link.name, links_.size()).second) links_.push_back(std::move(link));
}

std::string RosGraph::owned(const std::string& kind, const std::string& name) {
  if (owners_.emplace(kind + name, platform_).first->second == platform_) return name;
  std::string prefix = platform_;
  std::ranges::replace_if(
      prefix, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return fmt::format("{}{}/{}", is_ros_topic(prefix) ? "" : "n", prefix, name);
}

std::string RosGraph::topic(const Element& from, std::string name) {
  if (name.empty()) return name;
  const std::vector<std::string_view> parts = words_of(name, "/");
  name = joined(std::vector<std::string>(parts.begin(), parts.end()), "/");
  if (!is_ros_topic(name)) {
    importer_.drop(from, "the topic " + in_quotes(name) + ", which is no ROS name");
    return "";
  }
  importer_.imported.has_ros_bridge = true;
  return owned("topic ", name);
}

std::string RosGraph::frame(std::string name) {
  if (name.starts_with('/')) name.erase(0, 1);
  return name.empty() ? name : owned("frame ", replaced(name, "::", "/"));
}

std::string RosGraph::frame_at(const Pose& pose, const Model::Part& sensor,
                               const std::string& given, bool is_optical) {
  const auto take = [&](Link& link) {
    link.holds_sensor = true;
    return frame(link.name);
  };
  if (!given.empty()) add({given, base_, pose});
  for (const std::string& name : {given, sensor.link}) {
    if (!places_.contains(name)) continue;
    Link& link = links_[places_[name]];
    if (coincide(link.pose, pose)) return take(link);
    if (name != given || is_optical || link.holds_sensor) continue;
    importer_.remark(sensor.element,
                     "the frame " + in_quotes(name) + " is moved to where its sensor is");
    link.pose = pose;
    return take(link);
  }
  const auto there =
      std::ranges::find_if(links_, [&](Link& link) { return coincide(link.pose, pose); });
  if (!given.empty()) {
    importer_.remark(
        sensor.element,
        fmt::format("the frame {} is not {}, so its messages get another", in_quotes(given),
                    is_optical ? "the camera's optical one" : "where the sensor is"));
  }
  return there == links_.end() ? "" : take(*there);
}

void RosGraph::describe(ImportedEntry& platform) {
  platform.set_text("ros.frame", frame(base_));
  for (const Link& link : std::span(links_).subspan(1)) {
    ImportedEntry entry;
    entry.set_text("name", frame(link.name));
    if (link.parent != base_) entry.set_text("parent", frame(link.parent));
    entry.set_pose(link.pose);
    platform.append("ros.links", entry);
  }
}

std::string remapped(const Element& plugin, const std::string& usual) {
  const std::string space = plugin.any_text({"ros/namespace", "robotNamespace"});
  const auto placed = [&](const std::string& name) {
    const std::string own = name.starts_with("~/") ? plugin.name() + name.substr(1) : name;
    return own.starts_with('/') ? own : fmt::format("{}/{}", space, own);
  };
  for (const Element& rule : plugin["ros"].children()) {
    if (rule.kind() != "remapping" && rule.kind() != "argument") continue;
    const std::string text = rule.text();
    const std::size_t mark = text.find(":=");
    if (mark != npos && words_of(placed(text.substr(0, mark)), "/") == words_of(placed(usual), "/"))
      return placed(text.substr(mark + 2));
  }
  return placed(usual);
}

}  // namespace hilsense::gazebo

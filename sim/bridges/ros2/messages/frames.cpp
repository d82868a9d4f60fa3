#include "sim/bridges/ros2/messages/frames.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense::bridges::ros2 {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string allowed(std::string_view part) {
  std::string result = is_letter(part.front()) ? "" : "n";
  for (const char c : part) {
    if (is_letter(c) || is_digit(c)) {
      result += c;
    } else if (!result.ends_with('_')) {
      result += '_';
    }
  }
  return result;
}

/// Older descriptions lack `sensor`. A part of a split sensor ends in a number, and some part
/// begins past the first instance.
std::map<std::string, std::string> sensors_by_topic(const v1::Describe& run) {
  const auto stem_of = [](const std::string& name) {
    const std::size_t slash = name.rfind('/');
    const bool is_numbered =
        slash != std::string::npos && std::ranges::all_of(name.substr(slash + 1), is_digit);
    return is_numbered ? name.substr(0, slash) : name;
  };
  std::set<std::string> split;
  for (const v1::TopicInfo& info : run.topics()) {
    if (info.first_instance() > 0) split.insert(stem_of(name_of(info)));
  }
  std::map<std::string, std::string> sensors;
  for (const v1::TopicInfo& info : run.topics()) {
    const std::string stem = stem_of(name_of(info));
    sensors[info.topic()] = !info.has_sensor() && split.contains(stem) ? stem : sensor_of(info);
  }
  return sensors;
}

}  // namespace

std::string Names::claim(std::string_view wanted) {
  std::vector<std::string> parts;
  for (const std::string_view part : words_of(wanted, "/")) parts.push_back(allowed(part));
  const std::string stem = joined(parts, "/");
  std::string name = stem;
  for (int copy = 2; !taken_.insert(name).second; ++copy)
    name = fmt::format("{}{}{}", stem, stem.ends_with('_') ? "" : "_", copy);
  return name;
}

FrameTree::FrameTree(const v1::Describe& description, Names& names)
    : names_(names), sensors_(sensors_by_topic(description)) {
  for (const v1::TopicInfo& info : description.topics()) {
    std::uint32_t& instances = instances_[sensors_.at(info.topic())];
    instances = std::max(instances, info.first_instance() + info.count());
    if (moves_a_platform(info)) members_[info.platform()] += info.count();
    names_.reserve(info.ros().frame());
  }
  for (const v1::PlantInfo& plant : description.plants()) {
    if (plant.has_ros()) driven_.insert(plant.platform());
  }
  for (const v1::RosPlatform& platform : description.ros_platforms()) add_platform(platform);
}

void FrameTree::add_platform(const v1::RosPlatform& platform) {
  if (!platform.frame().empty()) base_links_[platform.platform() + "/base_link"] = platform.frame();
  const std::string base = base_link(platform.platform());
  add_link("", base, {base, {}});
  for (const v1::RosLink& link : platform.links())
    add_link(link.parent().empty() ? base : link.parent(), link.name(),
             {base, pose_of(link.pose())});
}

void FrameTree::add_link(const std::string& parent, const std::string& child, const Place& place) {
  if (!places_.emplace(child, place).second)
    throw InputError("two ROS frames are called " + in_quotes(child));
  names_.reserve(child);
  if (parent.empty()) return;
  const Pose parent_pose = parent == place.base ? Pose{} : places_.at(parent).pose;
  links_.push_back({parent, child, inverse(parent_pose) * place.pose});
}

bool FrameTree::moves_a_platform(const v1::TopicInfo& info) {
  return info.topic().starts_with(topics::truth);
}

std::string FrameTree::own_name(const std::string& given, const v1::TopicInfo& info,
                                std::optional<std::uint32_t> instance) const {
  if (instances_.at(sensors_.at(info.topic())) == (instance ? 1 : info.count())) return given;
  return fmt::format("{}/n{}", given, info.first_instance() + instance.value_or(0));
}

std::string FrameTree::mount(const v1::TopicInfo& info, std::uint32_t instance,
                             const std::string& name, bool is_optical) {
  const std::string& platform = info.platform();
  const std::uint32_t number = info.first_instance() + instance;
  // A driven base_link hangs from its odometry, and a frame can have only one parent.
  if (moves_a_platform(info))
    return base_link(platform, number) + (driven_.contains(platform) ? "_truth" : "");
  const auto known = members_.find(platform);
  if (known == members_.end() && !platform.empty()) {
    raise_warning(fmt::format("no transform will lead from the world to {}; give it a truth_rate",
                              in_quotes(platform)));
  }
  const std::uint64_t members = known == members_.end() ? 1 : known->second;
  const std::string base = base_link(
      platform, static_cast<std::uint32_t>(number * members /
                                           std::max(instances_.at(sensors_.at(info.topic())), 1U)));
  const Pose mount = pose_of(info.mount());
  const Pose optical = mount * Pose{{}, from_roll_pitch_yaw({-pi / 2, 0, -pi / 2})};
  if (const std::string& given = info.ros().frame(); !given.empty())
    return mount_as(own_name(given, info, instance), {base, is_optical ? optical : mount}, info);
  add_link(base, name, {base, mount});
  if (is_optical) add_link(name, names_.claim(name + "_optical"), {base, optical});
  return links_.back().child;
}

std::string FrameTree::mount_as(const std::string& frame, const Place& place,
                                const v1::TopicInfo& info) {
  if (frame != place.base && !places_.contains(frame)) add_link(place.base, frame, place);
  const Place found = frame == place.base ? Place{frame, {}} : places_.at(frame);
  const Pose apart = inverse(found.pose) * place.pose;
  const bool is_there = found.base == place.base && norm(apart.position) < 1e-3 &&
                        norm(apart.rotation.to_vector()) < 2e-3;
  // By one convention, both images of a stereo pair are in the left camera's frame.
  if (!is_there && !info.figures().has_stereo_baseline()) {
    raise_warning(fmt::format("{} is not where its frame {} is, so its data will be misplaced",
                              name_of(info), in_quotes(frame)));
  }
  return frame;
}

std::string FrameTree::base_link(const std::string& platform, std::uint32_t member) {
  if (platform.empty()) return std::string(world_frame);
  const auto known = members_.find(platform);
  const bool is_fleet = known != members_.end() && known->second > 1;
  const std::string wanted =
      is_fleet ? fmt::format("{}/{}/base_link", platform, member) : platform + "/base_link";
  std::string& name = base_links_[wanted];
  if (name.empty()) name = names_.claim(driven_ == std::set{platform} ? "base_link" : wanted);
  return name;
}

}  // namespace hilsense::bridges::ros2

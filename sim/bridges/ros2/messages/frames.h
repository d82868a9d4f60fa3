#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <hilsense/v1/run.pb.h>

#include "models/motion/motion.h"

namespace hilsense::bridges::ros2 {

inline constexpr std::string_view world_frame = "world";

/// Gives out names that ROS allows, and none twice.
class Names {
 public:
  /// Keeps a name of the user's own from being given out.
  void reserve(const std::string& name) { taken_.insert(name); }
  /// Each part between slashes keeps only letters, digits and '_', and begins with a letter.
  std::string claim(std::string_view wanted);

 private:
  std::set<std::string> taken_{std::string(world_frame), "tf", "tf_static"};
};

/// A child frame that is fixed in its parent.
struct Link {
  std::string parent;
  std::string child;
  Pose pose;
};

/// The tree of frames: the world, each platform's base_link, its links and sensors, and their
/// optical frames. It raises warnings, and throws InputError if two platforms share a frame.
class FrameTree {
 public:
  FrameTree(const v1::Describe& description, Names& names);

  /// Whether the topic is a platform's own motion, which makes its base_link known in the world.
  static bool moves_a_platform(const v1::TopicInfo& info);
  /// The user's name for a topic or a frame, made an instance's own if the sensor has several.
  std::string own_name(const std::string& given, const v1::TopicInfo& info,
                       std::optional<std::uint32_t> instance) const;

  /// Gives the frame of the instance that has that name, having fixed it to its platform. An
  /// optical one has z forward, x right and y down.
  std::string mount(const v1::TopicInfo& info, std::uint32_t instance, const std::string& name,
                    bool is_optical);
  std::string base_link(const std::string& platform, std::uint32_t member = 0);

  const std::vector<Link>& links() const { return links_; }

 private:
  /// Where a frame is on its platform.
  struct Place {
    std::string base;
    Pose pose;
  };

  void add_platform(const v1::RosPlatform& platform);
  void add_link(const std::string& parent, const std::string& child, const Place& place);
  std::string mount_as(const std::string& frame, const Place& place, const v1::TopicInfo& info);

  Names& names_;
  std::map<std::string, std::string> sensors_;  // by topic
  std::set<std::string> driven_;
  std::map<std::string, std::uint32_t> members_;    // of each platform that publishes its truth
  std::map<std::string, std::uint32_t> instances_;  // of each sensor, over all of its topics
  std::map<std::string, std::string> base_links_;
  std::map<std::string, Place> places_;
  std::vector<Link> links_;
};

}  // namespace hilsense::bridges::ros2

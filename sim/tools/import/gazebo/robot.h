#pragma once

#include "sim/tools/import/gazebo/visuals.h"

namespace hilsense::gazebo {

/// The ROS names of one robot. One that an earlier robot has gets the platform's name before it.
class RosGraph {
 public:
  /// `owners` has the platform of each name so far.
  RosGraph(const Model& model, std::string platform, Importer& importer,
           std::map<std::string, std::string>& owners);

  /// Empty if ROS would not take it, which is then remarked on.
  std::string topic(const Element& from, std::string name);
  std::string frame(std::string name);
  /// A frame that is where a sensor's messages are taken, preferably `given`. Empty if there is
  /// none.
  std::string frame_at(const Pose& pose, const Model::Part& sensor, const std::string& given,
                       bool is_optical);
  bool is_rigid(const std::string& link) const { return places_.contains(link); }
  const std::string& base() const { return base_; }

  /// The platform's own frame, and the links that are fixed to it.
  void describe(ImportedEntry& platform);

 private:
  struct Link {
    std::string name;
    std::string parent;
    Pose pose;
    bool holds_sensor = false;
  };

  void add(Link link);
  std::string owned(const std::string& kind, const std::string& name);

  std::string platform_;
  Importer& importer_;
  std::map<std::string, std::string>& owners_;
  std::string base_;
  std::vector<Link> links_;
  std::map<std::string, std::size_t> places_;  // among the links
};

/// A sensor that casts rays.
struct Eye {
  const Model::Part* sensor;
  Pose pose;
  double min_range;
  double first_azimuth;
  double fov;
};

/// What the parts of a model that becomes a platform share.
struct Robot {
  const Model& model;
  SensorHolder holder;
  RosGraph ros;
  std::vector<Shape> shapes;
  std::vector<Eye> eyes{};
};

bool is_known_sensor(const Element& sensor);
void carry_sensor(const Model::Part& sensor, Robot& robot, Importer& importer);

bool is_drive_plugin(const Element& plugin);
/// Adds a plant. Gives the point of the robot that stands on the ground.
Vec3 carry_drive(const Element& plugin, Robot& robot, Importer& importer);

/// The topic that a plugin of Gazebo Classic gives `usual`, by its namespace and remappings.
std::string remapped(const Element& plugin, const std::string& usual);

}  // namespace hilsense::gazebo

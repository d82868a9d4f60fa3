// SDF and URDF are first read into flat models, and those are then carried over.
#pragma once

#include "sim/tools/import/gazebo/resources.h"
#include "sim/tools/import/imported.h"

namespace hilsense::gazebo {

/// A robot or a piece of scenery, with all that it includes. Poses are in its own frame, with every
/// joint at zero.
struct Model {
  struct Part {
    Element element;
    Pose pose;
    std::string link;
    Element gazebo{};  // what a URDF file says of the link for Gazebo alone
  };

  struct Joint {
    std::string name;
    std::string parent;
    std::string child;
    bool is_fixed;
    Pose pose;
  };

  Element element;
  std::string name;
  Pose pose{};  // in the world
  bool is_urdf = false;
  std::vector<Part> links{};
  std::vector<Joint> joints{};
  std::vector<Part> visuals{};
  std::vector<Part> sensors{};
  std::vector<Element> plugins{};
  std::map<std::string, Element> materials{};  // of a URDF file
};

struct Look {
  std::optional<Vec3> colour{};
  std::optional<std::filesystem::path> texture{};
};

struct Importer {
  Imported& imported;
  Resources resources;
  std::deque<Model> models{};
  Pose enu_from_world{};
  double latitude_deg = 0;
  bool has_world = false;
  bool has_sun = false;
  std::size_t parts = 0;  // so far, counting each time that a file is included
  std::size_t bytes = 0;  // likewise
  /// The materials of the Ogre scripts in each folder.
  std::map<std::filesystem::path, std::map<std::string, Look>> scripts{};

  /// Throws InputError at `entry` if that passes a limit.
  void count(const Element& entry, std::size_t more_parts, std::size_t more_bytes);

  void remark(const Element& element, const std::string& text) const {
    imported.remark(element.located(text));
  }
  void drop(const Element& element, const std::string& what) const {
    remark(element, "not carried over: " + what);
  }
  void drop_unread(const Element& element, const std::string& path) const {
    for (const std::string& line : element.unread(path)) imported.remark(line);
  }
};

/// Adds the models of an <sdf> or a <robot>, and carries over the rest of a world.
void read_description(const Element& root, Importer& importer);
void read_urdf(const Element& robot, Importer& importer);
/// All but the models and lights.
void carry_world(const Element& world, Importer& importer);
void carry_light(const Element& light, const Pose& pose, Importer& importer);

/// Each becomes part of the scene, and a platform if it has sensors or a drive.
void carry_models(Importer& importer, const std::optional<std::string>& first_platform);

}  // namespace hilsense::gazebo

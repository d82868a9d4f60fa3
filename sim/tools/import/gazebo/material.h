#pragma once

#include "sim/tools/import/gazebo/gazebo.h"

namespace hilsense::gazebo {

struct Look {
  std::optional<Vec3> colour{};
  std::optional<std::filesystem::path> texture{};
};

/// From SDF's colours, PBR maps and Ogre scripts, or from URDF's materials.
Look look_of(const Model::Part& visual, const Model& model, Importer& importer);

}  // namespace hilsense::gazebo

#pragma once

#include "sim/tools/import/gazebo/gazebo.h"

namespace hilsense::gazebo {

/// From SDF's colours, PBR maps and Ogre scripts, or from URDF's materials.
Look look_of(const Model::Part& visual, const Model& model, Importer& importer);

}  // namespace hilsense::gazebo

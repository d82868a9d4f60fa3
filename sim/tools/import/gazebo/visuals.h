#pragma once

#include "sim/plan/scene/scene_model.h"
#include "sim/tools/import/gazebo/gazebo.h"

namespace hilsense::gazebo {

/// One future entry of the scene.
struct Shape {
  const Model::Part* visual;
  ImportedEntry entry;  // without its pose and platform
  Pose pose;            // in its model
  Vec3 scale;           // of `surfaces`
  std::shared_ptr<const SceneModel> surfaces;

  /// In its own axes.
  Extent extent() const;
};

/// Turns visuals into shapes. It loads each file, so that a bad one costs only its own visual.
class Visuals {
 public:
  explicit Visuals(Importer& importer) : importer_(importer) {}

  std::vector<Shape> shapes_of(const Model& model);

 private:
  std::vector<Shape> geometry_of(const Model::Part& visual, bool is_urdf);
  Shape mesh_of(const Model::Part& visual, const Element& mesh, bool is_urdf);
  void paint(Shape& shape, const Model& model);

  Importer& importer_;
  MeshFiles files_;
  std::map<std::pair<std::filesystem::path, std::string>, std::shared_ptr<const SceneModel>>
      meshes_;
};

/// The highest surface of a shape that lies straight below a point of its model, if any.
std::optional<double> height_below(Vec3 point, const Shape& shape, const Pose& model_pose);

}  // namespace hilsense::gazebo

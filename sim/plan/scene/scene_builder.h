#pragma once

#include <map>

#include "kernels/rays/geometry.h"
#include "sim/plan/scene/material_store.h"
#include "sim/plan/scene/scene_model.h"

namespace hilsense {

/// Gives each thing that has many triangles, and shares them with another, a body of its own: an
/// instance. It merges all else that rides on one platform into one mesh, and likewise all else
/// that stands still.
class SceneBuilder {
 public:
  /// One entry of the scene.
  struct Thing {
    std::shared_ptr<const SceneModel> model;
    Stretch placement;              // in its platform's frame
    std::vector<Coating> coatings;  // of each surface
  };

  explicit SceneBuilder(TableBuilder& tables) : tables_(tables), materials_(tables) {}

  /// An empty name is the world itself.
  void add(Thing thing, const std::string& platform, const Trajectory& trajectory);

  /// The members of all platforms that carry something.
  std::size_t movers() const;
  /// Those that merging will copy from a model that is used more than once.
  std::size_t copied_triangles() const;
  Scene finish(Geometry& geometry);

 private:
  struct Group {
    Trajectory trajectory;
    std::vector<Thing> things;
  };

  /// What a mesh's faces carry beside their normals.
  struct FaceParts {
    bool mappings = false;
    bool normals = false;
    bool colours = false;
  };

  bool is_instance(const Thing& thing, const Group& group) const;
  void coat(Body& body, std::span<const Thing> things);
  Body merged(std::span<const Thing> things, FaceParts parts, Geometry& geometry);
  Body instance(const Thing& thing, Geometry& geometry);
  std::vector<Body> bodies_of(Group& group, Geometry& geometry);
  void add_still_tree(std::span<const Body> bodies, Scene& scene);

  TableBuilder& tables_;
  MaterialStore materials_;
  std::map<std::string, Group> groups_;
  std::map<const SceneModel*, std::size_t> uses_;
  std::map<const SceneModel*, Body> prototypes_;
};

}  // namespace hilsense

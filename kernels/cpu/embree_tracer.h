#pragma once

#include <memory>

#include "kernels/rays/geometry.h"
#include "kernels/rays/lanes.h"
#include "models/rays/scene.h"

namespace hilsense {

/// The CPU's tracer. Any number of threads may use it at once.
class EmbreeTracer {
 public:
  explicit EmbreeTracer(const std::vector<Mesh>& meshes);
  ~EmbreeTracer();

  void trace(std::uint32_t mesh, const lanes::Each<Ray>& rays, lanes::Each<Hit>& hits,
             const CutOuts& cut_outs = {}, Spacing spacing = Spacing::cells) const;
  Hit trace(std::uint32_t mesh, const Ray& ray, const CutOuts& cut_outs = {},
            Search search = Search::nearest) const;

 private:
  struct Scenes;
  std::unique_ptr<Scenes> scenes_;
};

}  // namespace hilsense

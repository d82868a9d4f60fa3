#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <vector>

#include "models/core/vector.h"

namespace hilsense {

/// Three corners for each triangle.
using Mesh = std::vector<Float3>;

/// The triangles of a scene, by mesh.
class Geometry {
 public:
  std::vector<Mesh> meshes;

  /// What a back end builds from them takes seconds, so executors that live at one time share it.
  template <class Built>
  std::shared_ptr<const Built> shared() const {
    const std::scoped_lock lock(*mutex_);
    std::weak_ptr<const void>& known = built_[typeid(Built)];
    auto built = std::static_pointer_cast<const Built>(known.lock());
    if (!built) known = built = std::make_shared<const Built>(meshes);
    return built;
  }

 private:
  std::shared_ptr<std::mutex> mutex_ = std::make_shared<std::mutex>();
  mutable std::map<std::type_index, std::weak_ptr<const void>> built_;
};

}  // namespace hilsense

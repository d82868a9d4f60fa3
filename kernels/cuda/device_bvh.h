#pragma once

#include "kernels/cuda/handles.h"
#include "kernels/rays/bvh_builder.h"

namespace hilsense::cuda {

/// A BVH on the current GPU.
class DeviceBvh {
 public:
  explicit DeviceBvh(const std::vector<Mesh>& meshes) {
    if (meshes.empty()) return;
    const BuiltBvh built(meshes);
    const Stream stream = make_stream();
    trees_ = upload<Bvh::Tree>(built.trees, stream);
    nodes_ = upload<BvhNode>(built.nodes, stream);
    narrow_nodes_ = upload<NarrowNode>(built.narrow_nodes, stream);
    triangles_ = upload<Coordinates>(built.triangles, stream);
  }

  Bvh view() const { return {trees_.get(), nodes_.get(), narrow_nodes_.get(), triangles_.get()}; }

 private:
  DeviceArray<Bvh::Tree> trees_;
  DeviceArray<BvhNode> nodes_;
  DeviceArray<NarrowNode> narrow_nodes_;
  DeviceArray<Coordinates> triangles_;
};

}  // namespace hilsense::cuda

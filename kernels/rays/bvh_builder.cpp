#include "kernels/rays/bvh_builder.h"

#include <new>
#include <span>

#include "kernels/rays/embree.h"

namespace hilsense {
namespace {

constexpr float huge = 1e30F;

struct Bounds {
  std::array<float, 3> low{huge, huge, huge};
  std::array<float, 3> high{-huge, -huge, -huge};

  static Bounds of(const auto& box) {
    return {{box.lower_x, box.lower_y, box.lower_z}, {box.upper_x, box.upper_y, box.upper_z}};
  }
  RTCBounds for_embree() const { return {low[0], low[1], low[2], 0, high[0], high[1], high[2], 0}; }

  void include(const Bounds& other) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }

  float half_area() const {
    const Float3 size{high[0] - low[0], high[1] - low[1], high[2] - low[2]};
    return dot(size, {size.y, size.z, size.x});
  }

  void include(Float3 point) {
    include(Bounds{{point.x, point.y, point.z}, {point.x, point.y, point.z}});
  }
};

/// A leaf has no children.
struct BinaryNode {
  std::array<const BinaryNode*, 2> children{};
  Bounds bounds;
  std::uint32_t triangle = 0;
};

BinaryNode* allocate(RTCThreadLocalAllocator allocator) {
  return new (rtcThreadLocalAlloc(allocator, sizeof(BinaryNode), alignof(BinaryNode))) BinaryNode;
}

/// The bounds of the parts of a triangle on either side of a plane, within those it has so far.
void split_triangle(const RTCBuildPrimitive* primitive, unsigned axis, float position,
                    RTCBounds* below, RTCBounds* above, void* mesh) {
  const Float3* corners = &(*static_cast<const Mesh*>(mesh))[std::size_t{3} * primitive->primID];
  const auto along = static_cast<int>(axis);
  std::array<Bounds, 2> parts;
  for (int i = 0; i < 3; ++i) {
    const Float3 from = corners[i];
    const Float3 to = corners[(i + 1) % 3];
    if (from[along] <= position) parts[0].include(from);
    if (from[along] >= position) parts[1].include(from);
    if ((from[along] < position) == (to[along] < position)) continue;
    const Float3 crossing =
        from + (position - from[along]) / (to[along] - from[along]) * (to - from);
    for (Bounds& part : parts) part.include(crossing);
  }
  const Bounds before = Bounds::of(*primitive);
  for (Bounds& part : parts) {
    for (int i = 0; i < 3; ++i) {
      part.low[i] = std::clamp(part.low[i], before.low[i], before.high[i]);
      part.high[i] = std::clamp(part.high[i], part.low[i], before.high[i]);
    }
  }
  *below = parts[0].for_embree();
  *above = parts[1].for_embree();
}

const BinaryNode* build_binary(RTCBVH bvh, const Mesh& mesh) {
  const std::size_t count = mesh.size() / 3;
  std::vector<RTCBuildPrimitive> primitives(count + count / 4 + 16);  // the rest is room for splits
  for (std::size_t i = 0; i < count; ++i) {
    Bounds box;
    for (const Float3& corner : std::span(mesh).subspan(3 * i, 3)) box.include(corner);
    primitives[i] = {box.low[0],  box.low[1],  box.low[2],  0,
                     box.high[0], box.high[1], box.high[2], static_cast<unsigned>(i)};
  }
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.buildQuality = RTC_BUILD_QUALITY_HIGH;
  arguments.maxDepth = 96;
  arguments.maxLeafSize = 1;
  arguments.bvh = bvh;
  arguments.primitives = primitives.data();
  arguments.primitiveCount = count;
  arguments.primitiveArrayCapacity = primitives.size();
  arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
    return allocate(allocator);
  };
  arguments.setNodeChildren = [](void* node, void** children, unsigned size, void*) {
    for (unsigned i = 0; i < size; ++i)
      static_cast<BinaryNode*>(node)->children.at(i) = static_cast<BinaryNode*>(children[i]);
  };
  arguments.setNodeBounds = [](void* node, const RTCBounds** parts, unsigned size, void*) {
    for (const RTCBounds* part : std::span(parts, size))
      static_cast<BinaryNode*>(node)->bounds.include(Bounds::of(*part));
  };
  arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* primitive,
                            std::size_t, void*) -> void* {
    return &(*allocate(allocator) = {{}, Bounds::of(*primitive), primitive->primID});
  };
  arguments.splitPrimitive = split_triangle;
  arguments.userPtr = const_cast<Mesh*>(&mesh);
  return static_cast<const BinaryNode*>(rtcBuildBVH(&arguments));
}

/// Subtrees pile up as loose children until there are too many for one node.
class Widener {
 public:
  Widener(std::vector<BvhNode>& nodes, float padding) : nodes_(nodes), padding_(padding) {}

  std::uint32_t widen(const BinaryNode& root) {
    pile_up(root);
    close(0, loose_.size());
    if (loose_[0].height > Bvh::deepest)
      throw std::runtime_error("the scene's triangles make too deep a tree");
    return loose_[0].reference;
  }

 private:
  struct Child {
    Bounds bounds;
    std::uint32_t reference = BvhNode::no_child;
    int height = 0;
  };

  void pile_up(const BinaryNode& node) {
    if (node.children[0] == nullptr)
      return loose_.push_back({node.bounds, node.triangle | BvhNode::triangle_bit});
    const std::size_t first = loose_.size();
    pile_up(*node.children[0]);
    std::size_t middle = loose_.size();
    if (node.children[1] != nullptr) pile_up(*node.children[1]);

    while (loose_.size() - first > lanes::count) {
      if (middle - first < loose_.size() - middle) {
        close(middle, loose_.size());
      } else {
        close(first, middle);
        middle = first + 1;
      }
    }
  }

  /// Replaces a run of loose children by one node that holds them.
  void close(std::size_t first, std::size_t end) {
    Child parent{{}, static_cast<std::uint32_t>(nodes_.size())};
    BvhNode& node = nodes_.emplace_back();
    for (std::size_t i = 0; i < lanes::count; ++i) {
      const Child child = first + i < end ? loose_[first + i] : Child{};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        node.sides[2 * axis][i] = child.bounds.low[axis] - padding_;
        node.sides[2 * axis + 1][i] = child.bounds.high[axis] + padding_;
      }
      node.children[i] = child.reference;
      parent.bounds.include(child.bounds);
      parent.height = std::max(parent.height, child.height + 1);
    }
    loose_[first] = parent;
    loose_.erase(loose_.begin() + static_cast<std::ptrdiff_t>(first + 1),
                 loose_.begin() + static_cast<std::ptrdiff_t>(end));
  }

  std::vector<BvhNode>& nodes_;
  float padding_;
  std::vector<Child> loose_;
};

/// Each node opens its largest children until it is full.
class Narrower {
 public:
  Narrower(std::vector<NarrowNode>& nodes, float padding) : nodes_(nodes), padding_(padding) {}

  std::uint32_t narrow(const BinaryNode& top, int waiting = 1) {
    if (top.children[0] == nullptr) return top.triangle | BvhNode::triangle_bit;
    std::array<const BinaryNode*, NarrowNode::width> children{&top};
    int count = 1;
    while (count < NarrowNode::width) {
      const BinaryNode*& largest =
          *std::ranges::max_element(children.begin(), children.begin() + count, {}, worth_opening);
      if (largest->children[0] == nullptr) break;
      if (largest->children[1] != nullptr) children.at(count++) = largest->children[1];
      largest = largest->children[0];
    }
    waiting += count - 1;
    if (waiting > NarrowNode::most_waiting)
      throw std::runtime_error("the scene's triangles make too deep a tree");
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back(quantised(top.bounds, children));
    for (int i = 0; i < NarrowNode::width; ++i) {
      // Rounding can take a ray into an empty place, where any triangle does no harm.
      const std::uint32_t child = i < count ? narrow(*children[i], waiting) : BvhNode::triangle_bit;
      nodes_[index].children[i] = child;
    }
    return index;
  }

 private:
  static float worth_opening(const BinaryNode* node) {
    return node->children[0] == nullptr ? -1 : node->bounds.half_area();
  }

  NarrowNode quantised(const Bounds& all,
                       const std::array<const BinaryNode*, NarrowNode::width>& children) const {
    constexpr double rounding = 1.0 / 32;  // of a step, in a ray's test
    NarrowNode node{};
    for (int axis = 0; axis < 3; ++axis) {
      const double step = node.step[axis] = (all.high[axis] - all.low[axis] + 2 * padding_) / 253;
      const double origin = node.origin[axis] =
          static_cast<float>(all.low[axis] - padding_ - (NarrowNode::bias + 1) * step);
      const auto steps_to = [&](double side) { return (side - origin) / step - NarrowNode::bias; };
      for (int i = 0; i < NarrowNode::width; ++i) {
        const Bounds own = children[i] != nullptr ? children[i]->bounds : Bounds{};
        const auto placed = [&](double steps) {
          return static_cast<std::uint32_t>(std::clamp(steps, 0.0, 255.0)) << 8 * i;
        };
        node.low[axis] |= placed(steps_to(own.low[axis] - padding_) - rounding);
        node.high[axis] |= placed(steps_to(own.high[axis] + padding_) + rounding + 1);
      }
    }
    return node;
  }

  std::vector<NarrowNode>& nodes_;
  float padding_;
};

}  // namespace

BuiltBvh::BuiltBvh(const std::vector<Mesh>& meshes) {
  constexpr float padding_share = 1e-6F;  // a few roundings of the largest coordinate
  const embree::Device device = embree::make_device();
  std::size_t corners = 0;
  for (const Mesh& mesh : meshes) corners += mesh.size();
  triangles.reserve(corners);
  nodes.reserve(corners / 3 / (lanes::count / 2));
  narrow_nodes.reserve(corners / 3 / 2);
  for (const Mesh& mesh : meshes) {
    const auto first_triangle = static_cast<std::uint32_t>(triangles.size() / 3);
    float largest = 0;
    for (std::size_t i = 0; i < mesh.size(); i += 3) {
      for (int axis = 0; axis < 3; ++axis) {
        const Coordinates& added = triangles.emplace_back(
            Coordinates{mesh[i][axis], mesh[i + 1][axis], mesh[i + 2][axis]});
        largest = std::max({largest, std::abs(added.a), std::abs(added.b), std::abs(added.c)});
      }
    }
    const std::unique_ptr<RTCBVHTy, decltype(&rtcReleaseBVH)> bvh(rtcNewBVH(device.get()),
                                                                  rtcReleaseBVH);
    const BinaryNode* root = build_binary(bvh.get(), mesh);
    embree::check(device.get());
    const float padding = padding_share * largest;
    trees.push_back({Widener(nodes, padding).widen(*root),
                     Narrower(narrow_nodes, padding).narrow(*root), first_triangle});
  }
}

}  // namespace hilsense

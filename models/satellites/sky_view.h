// How a satellite's signal reaches an antenna through the scene.
//
// A mirror's effect depends only on its normal, so rings of rays first find the normals of the flat
// surfaces around. Then one ray toward the satellite's image in each, and one on from there, settle
// whether the reflection exists. Its length is exact.
#pragma once

#include "models/rays/neighbours.h"

namespace hilsense {

struct SignalPath {
  enum class Kind : std::uint8_t { blocked, direct, reflected };

  Kind kind = Kind::blocked;
  float extra = 0;   // metres beyond the direct way
  Float3 arrival{};  // from the antenna
};

/// Rays pass through whatever rides on the antenna's own platform.
template <class Tracer>
class SkyView {
 public:
  HILSENSE_HD SkyView(const Scene& scene, Vec3 antenna, Neighbours& neighbours,
                      const Context& context, const Tracer& tracer)
      : scene_(scene), antenna_(antenna), context_(context), tracer_(tracer) {
    constexpr float traffic_reach = 50;
    neighbours.for_each(scene, antenna, traffic_reach, context, [&](std::uint32_t number) {
      const Body& body = context.tables[scene.bodies][number];
      if (is_own(body)) return;
      const Snapshot pose = body.moving_snapshot(context.time_s(), antenna, context.tables);
      const Mover mover{pose, number, norm(pose.position) - body.radius};
      if (mover.gap < traffic_reach) keep_if_near(mover);
    });
  }

  /// `up` is the local vertical. The antenna takes nothing from below its horizon.
  HILSENSE_HD SignalPath path_from(Float3 satellite, Float3 up) {
    if (!cast({}, satellite, Search::any).exists()) return {SignalPath::Kind::direct, 0, satellite};
    if (mirrors_ < 0) find_mirrors();
    SignalPath shortest;
    for (int i = 0; i < mirrors_; ++i) {
      const float facing = dot(satellite, normals_[i]);
      const Float3 image = satellite - 2 * facing * normals_[i];
      if (facing <= 0 || dot(image, up) <= 0) continue;
      const Found wall = cast({}, image, Search::nearest);
      if (!wall.has_normal(normals_[i])) continue;
      const float extra = 2 * facing * facing * wall.distance;
      if (shortest.kind == SignalPath::Kind::reflected && extra >= shortest.extra) continue;
      if (!cast(wall.distance * image + clearance * wall.normal, satellite, Search::any).exists())
        shortest = {SignalPath::Kind::reflected, extra, image};
    }
    return shortest;
  }

 private:
  static constexpr float clearance = 0.01F;

  struct Mover {
    Snapshot pose;
    std::uint32_t body;
    float gap;
  };

  struct Found {
    float distance = no_return;
    Float3 normal{};  // on the ray's side

    HILSENSE_HD bool exists() const { return distance < no_return; }
    HILSENSE_HD bool has_normal(Float3 other) const { return dot(normal, other) > 0.99995F; }
  };

  HILSENSE_HD bool is_own(const Body& body) const {
    return body.blocks_from(no_return, context_.placement, context_.member()) == no_return;
  }

  HILSENSE_HD void keep_if_near(const Mover& mover) {
    if (mover_count_ < movers_.size()) {
      movers_[mover_count_++] = mover;
      return;
    }
    Mover* farthest = movers_.data();
    for (Mover& other : movers_) farthest = other.gap > farthest->gap ? &other : farthest;
    if (mover.gap < farthest->gap) *farthest = mover;
  }

  /// A surface counts if it is still flat half a metre aside, which leaves out poles and leaves.
  HILSENSE_HD void find_mirrors() {
    constexpr int rays_in_ring = 60;
    constexpr float turn_per_ray = static_cast<float>(two_pi / rays_in_ring);
    mirrors_ = 0;
    for (int ray = 0; ray < 2 * rays_in_ring && mirrors_ < most_mirrors; ++ray) {
      const Float3 direction =
          ray < rays_in_ring
              ? direction_toward(turn_per_ray * (static_cast<float>(ray) + 0.5F), 0.5F)
              : direction_toward(turn_per_ray * static_cast<float>(ray), 0.1F);
      const Found found = cast({}, direction, Search::nearest);
      bool is_new = found.exists();
      for (int i = 0; i < mirrors_; ++i) is_new = is_new && !found.has_normal(normals_[i]);
      if (!is_new) continue;
      const Float3 aside = unit(Float3{-direction.y, direction.x, -0.3F});
      if (cast({}, unit(found.distance * direction + 0.5F * aside), Search::nearest)
              .has_normal(found.normal))
        normals_[mirrors_++] = found.normal;
    }
  }

  HILSENSE_CALLED Found cast(Float3 origin, Float3 direction, Search search) const {
    const Tables tables = context_.tables;
    Ray ray{origin, direction, 1e-3F, 1e6F};
    Found found;
    const auto look_at = [&](const Body& body, const Snapshot& pose) {
      const Ray in_mesh = ray.is_live() ? body.toward_mesh(ray, pose, 0) : Ray{};
      if (!in_mesh.is_live()) return;
      const Hit hit = tracer_.trace(body.mesh, in_mesh, scene_.cut_outs_of(body, tables), search);
      if (!hit.exists()) return;
      const Float3 normal = unit(pose.outward(tables[body.faces][hit.triangle].normal, 0));
      found = {Body::metres(hit.distance, in_mesh, ray),
               (dot(normal, direction) > 0 ? -1.0F : 1.0F) * normal};
      ray.far = search == Search::any ? -1 : found.distance;
    };
    scene_.still_tree(antenna_, tables).for_each_within(Segment{ray}, [&](std::uint32_t number) {
      look_at(tables[scene_.bodies][number],
              tables[scene_.bodies][number].still_snapshot(antenna_));
    });
    for (std::size_t i = 0; i < mover_count_; ++i)
      look_at(tables[scene_.bodies][movers_[i].body], movers_[i].pose);
    return found;
  }

  static constexpr int most_mirrors = 16;

  const Scene& scene_;
  Vec3 antenna_;
  const Context& context_;
  const Tracer& tracer_;
  std::array<Mover, 6> movers_;  // the nearest
  std::size_t mover_count_ = 0;
  std::array<Float3, most_mirrors> normals_;
  int mirrors_ = -1;  // until a blocked signal needs them
};

}  // namespace hilsense

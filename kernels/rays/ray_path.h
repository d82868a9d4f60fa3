#pragma once

#include "kernels/rays/body_walk.h"
#include "kernels/rays/ray_frame.h"
#include "models/rays/contract.h"

namespace hilsense {

/// One ray on its way through the bodies of a scene.
struct RayPath {
  Ray ray;            // in the world's axes; its far end shrinks to the nearest hit
  Snapshot* instant;  // the sensor's
  float delay_s;      // since that instant
  Hit hit{};
  std::uint32_t body = 0;

  HILSENSE_HD static RayPath of(const Aim& aim, const RayFrame& frame) {
    const RayWork& work = frame.work();
    const float nearest =
        fminf(rintf(aim.time_s * work.instants_per_s), static_cast<float>(work.instants - 1));
    Snapshot* instant = &frame.sensor_at(static_cast<std::uint32_t>(nearest));
    const float delay_s = aim.time_s - nearest * work.instant_step_s;
    return {instant->outward(aim.ray, delay_s), instant, delay_s};
  }

  HILSENSE_HD Snapshot snapshot_of(std::uint32_t number, const RayFrame& frame) const {
    const Scene& scene = frame.work().scene;
    if (number >= scene.still) return frame.body_beside(*instant, number);
    return frame.memory.tables[scene.bodies][number].still_snapshot(frame.survey().anchor);
  }

  /// `in_mesh` is what body `number` made of the ray.
  HILSENSE_HD void stop_at(const Hit& found, const Ray& in_mesh, std::uint32_t number) {
    hit = found;
    body = number;
    ray.far = hit.distance = Body::metres(found.distance, in_mesh, ray);
  }

  HILSENSE_HD SurfaceHit surface_hit(const RayFrame& frame) const {
    if (!hit.exists()) return {};
    const Scene& scene = frame.work().scene;
    const Tables tables = frame.memory.tables;
    const Body& target = tables[scene.bodies][body];
    const Snapshot snapshot = snapshot_of(body, frame);
    const Face face = tables[target.faces][hit.triangle];
    Float3 normal = snapshot.outward(face.normal, delay_s);
    if (target.is_instance) normal = unit(normal);
    const float facing = dot(normal, ray.direction);
    const Float3 point = ray.origin + hit.distance * ray.direction;
    return {hit,
            &target,
            &tables[scene.materials][target.first_material + face.material],
            (facing > 0 ? -1.0F : 1.0F) * normal,
            fabsf(facing),
            dot(ray.direction,
                snapshot.velocity_at(point, delay_s) - instant->velocity_at(ray.origin, delay_s)),
            point,
            ray.direction,
            body >= scene.still ? &frame.body_beside(*instant, body) : nullptr};
  }
};

/// Finds each path's nearest hit: among the still bodies, which hide the most, and then the others.
template <class Tracer>
HILSENSE_HD void trace_paths(const RayFrame& frame, lanes::Each<RayPath>& paths,
                             const Tracer& tracer, Spacing spacing) {
  const Program& program = frame.program();
  const std::uint32_t member = program.first_instance / program.placement.instances_per_member;
  BodyWalk walk;
  for (std::size_t tree = 0; tree < 2;) {
    const std::uint32_t target =
        walk.next(frame.survey().trees[tree], [&](int i) -> const Ray& { return paths[i].ray; });
    if (target == BodyWalk::none) {
      ++tree;
      continue;
    }
    const Body& body = frame.memory.tables[program.rays.scene.bodies][target];
    lanes::Each<Ray> rays;
    const std::uint32_t near = lanes::where([&](int i) {
      Ray ray = paths[i].ray;
      ray.near = body.blocks_from(ray.near, program.placement, member);
      rays[i] = ray.is_live()
                    ? body.toward_mesh(ray, paths[i].snapshot_of(target, frame), paths[i].delay_s)
                    : Ray{};
      return rays[i].is_live();
    });
    if (near == 0) continue;
    lanes::Each<Hit> hits;
    tracer.trace(body.mesh, rays, hits, program.rays.scene.cut_outs_of(body, frame.memory.tables),
                 spacing);
    lanes::for_each([&](int i) {
      if (hits[i].exists()) paths[i].stop_at(hits[i], rays[i], target);
    });
  }
}

}  // namespace hilsense

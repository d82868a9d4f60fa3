#pragma once

#include "kernels/rays/ray_path.h"

namespace hilsense {

/// Single rays on one lane, through a frame's scene as it stands at one path's time. Shadow rays
/// and bounces start too far apart to go down a tree together.
template <class Tracer>
struct SceneProbe {
  const RayFrame& frame;
  const Tracer& tracer;
  Snapshot* instant;
  float delay_s;

  HILSENSE_HD SurfaceHit nearest(const Ray& ray) const {
    return traced(ray, Search::nearest).surface_hit(frame);
  }
  HILSENSE_HD bool is_blocked(const Ray& ray) const {
    return traced(ray, Search::any).hit.exists();
  }

  HILSENSE_HD Snapshot lamp(std::uint32_t number) const {
    Snapshot pose = frame.lamp_beside(*instant, number);
    pose.position = pose.position_after(delay_s);
    return pose;
  }

 private:
  HILSENSE_HD RayPath traced(const Ray& ray, Search search) const {
    const Scene& scene = frame.work().scene;
    const Tables tables = frame.memory.tables;
    RayPath path{ray, instant, delay_s};
    HILSENSE_NO_UNROLL
    for (const BodyTree& tree : frame.survey().trees) {
      tree.for_each_within(Segment{path.ray}, [&](std::uint32_t number) {
        const Body& body = tables[scene.bodies][number];
        const Ray in_mesh = body.toward_mesh(path.ray, path.snapshot_of(number, frame), delay_s);
        if (!in_mesh.is_live()) return;
        const Hit hit = tracer.trace(body.mesh, in_mesh, scene.cut_outs_of(body, tables), search);
        if (hit.exists()) path.stop_at(hit, in_mesh, number);
        if (hit.exists() && search == Search::any) path.ray.far = -1;
      });
      if (!path.ray.is_live()) break;
    }
    return path;
  }
};

}  // namespace hilsense

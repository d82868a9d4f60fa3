// The rays of a frame, as both back ends trace them. ScenePoser comes before, and compaction after.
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
                snapshot.velocity_at(point, delay_s) - instant->velocity_at(ray.origin, delay_s))};
  }
};

/// Finds each path's nearest hit: among the still bodies, which hide the most, and then the others.
template <class Tracer>
HILSENSE_HD void trace_paths(const RayFrame& frame, lanes::Each<RayPath>& paths,
                             const Tracer& tracer) {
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
    tracer.trace(body.mesh, rays, hits);
    lanes::for_each([&](int i) {
      if (!hits[i].exists()) return;
      RayPath& path = paths[i];
      path.hit = hits[i];
      path.body = target;
      path.ray.far = path.hit.distance = Body::metres(hits[i].distance, rays[i], path.ray);
    });
  }
}

/// All lanes call it together. Each takes one cell of the tile, or one ray of a bundle. Several
/// warps can share a tile of cells, each with its `own_lanes`.
template <RayModel Model, class Tracer>
HILSENSE_HD void run_tile(const RayFrame& frame, std::uint32_t tile, const Tracer& tracer,
                          std::uint32_t own_lanes = ~0U) {
  const Program& program = frame.program();
  const Tables tables = frame.memory.tables;
  const Model& model = tables[Table<Model>{program.model_offset, 1}][0];
  const CellLayout& layout = model.layout;
  const Noise noise(program.noise_key, program.first_instance);
  const TilePlace place(layout, tile, frame.job.sector);
  const auto cell = [&](int lane) {
    return Cell{place.row(lane), place.column(lane), frame.job.first_frame, noise, tables};
  };
  lanes::Each<Aim> aims;
  lanes::Each<RayPath> paths;
  const auto trace = [&](auto aim) {
    lanes::for_each([&](int i) { paths[i] = RayPath::of(aims[i] = aim(i), frame); });
    trace_paths(frame, paths, tracer);
  };

  if constexpr (CastsBundles<Model>) {
    struct Found {
      Aim aim;
      SurfaceHit hit;
    };
    trace(
        [&](std::uint32_t i) { return i < layout.rays_per_cell ? model.aim(cell(0), i) : Aim{}; });
    lanes::on_one(
        [&](int i) {
          return Found{aims[i], paths[i].surface_hit(frame)};
        },
        [&](const Found* found) {
          typename Model::Gathered gathered{};
          for (std::uint32_t ray = 0; ray < layout.rays_per_cell; ++ray)
            model.gather(gathered, ray, found[ray].aim, found[ray].hit, cell(0));
          model.finish(gathered, cell(0), frame.traced_records());
        });
  } else {
    const auto is_inside = [&](int lane) {
      return (own_lanes >> lane & 1) != 0 && place.row(lane) < layout.rows &&
             place.column(lane) < layout.columns;
    };
    lanes::Each<typename Model::Gathered> gathered{};
    for (std::uint32_t ray = 0; ray < layout.rays_per_cell; ++ray) {
      trace([&](int i) { return is_inside(i) ? model.aim(cell(i), ray) : Aim{}; });
      lanes::for_each([&](int i) {
        if (is_inside(i))
          model.gather(gathered[i], ray, aims[i], paths[i].surface_hit(frame), cell(i));
      });
    }
    lanes::for_each([&](int i) {
      if (is_inside(i)) model.finish(gathered[i], cell(i), frame.traced_records());
    });
  }
}

}  // namespace hilsense

// The rays of a frame, as both back ends trace them. ScenePoser comes before, and compaction after.
#pragma once

#include "kernels/rays/sampled_tile.h"

namespace hilsense {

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
  [[maybe_unused]] const auto cell = [&](int lane) {
    return Cell{place.row(lane), place.column(lane), frame.job.first_frame, noise, tables};
  };
  lanes::Each<Aim> aims;
  lanes::Each<RayPath> paths;
  [[maybe_unused]] const auto trace = [&](auto aim) {
    lanes::for_each([&](int i) { paths[i] = RayPath::of(aims[i] = aim(i), frame); });
    trace_paths(frame, paths, tracer, Spacing::cells);
  };

  if constexpr (AveragesPaths<Model>) {
    run_sampled_tile(frame, model, tile, tracer);
  } else if constexpr (CastsBundles<Model>) {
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
      return (own_lanes >> lane & 1) != 0 && layout.holds(place.row(lane), place.column(lane));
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

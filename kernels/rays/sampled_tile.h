#pragma once

#include "kernels/rays/metering.h"
#include "kernels/rays/scene_probe.h"

namespace hilsense {

/// The mean light of each of a tile's cells. The paths of a cell lie side by side on the lanes, so
/// that the tile goes down the tree in several narrow beams rather than as many wide ones.
template <class Model, class Tracer, class GetCell>
HILSENSE_HD lanes::Each<Float3> mean_light(const RayFrame& frame, const Model& model,
                                           const Tracer& tracer, GetCell cell_of) {
  const std::uint32_t rays = model.layout.rays_per_cell;
  const int shift = lanes::highest_of(std::min<std::uint32_t>(rays & (0 - rays), lanes::count));
  const int together = 1 << shift;
  const int cells = lanes::count >> shift;
  lanes::Each<Float3> means{};
  for (int first_cell = 0; first_cell < lanes::count; first_cell += cells) {
    const auto cell = [&](int lane) { return cell_of(first_cell + (lane >> shift)); };
    lanes::Each<Float3> sums{};
    for (std::uint32_t first_ray = 0; first_ray < rays; first_ray += together) {
      const auto ray = [&](int lane) { return first_ray + (lane & (together - 1)); };
      lanes::Each<Aim> aims;
      lanes::Each<RayPath> paths;
      lanes::for_each([&](int i) {
        aims[i] =
            model.layout.holds(cell(i).row, cell(i).column) ? model.aim(cell(i), ray(i)) : Aim{};
        paths[i] = RayPath::of(aims[i], frame);
      });
      trace_paths(frame, paths, tracer, Spacing::samples);
      lanes::keep_in_step();
      lanes::for_each([&](int i) {
        const SceneProbe<Tracer> probe{frame, tracer, paths[i].instant, paths[i].delay_s};
        sums[i] += model.radiance(ray(i), aims[i], paths[i].surface_hit(frame), cell(i), probe);
      });
    }
    lanes::keep_in_step();
    lanes::add_up(sums, together);
    lanes::for_each([&](int i) {
      const Float3 sum =
          lanes::vector_from((i << shift) % lanes::count, [&](int other) { return sums[other]; });
      if (i >= first_cell && i < first_cell + cells) means[i] = 1 / static_cast<float>(rays) * sum;
    });
  }
  return means;
}

/// A tile past the frame's own is one of the light meter's.
template <class Model, class Tracer>
HILSENSE_HD void run_sampled_tile(const RayFrame& frame, const Model& model, std::uint32_t tile,
                                  const Tracer& tracer) {
  const Noise noise(frame.program().noise_key, frame.program().first_instance);
  const bool is_metering = tile >= frame.tiles();
  const Metering metering{frame};
  const TilePlace place(model.layout, is_metering ? metering.tile(tile - frame.tiles()) : tile);
  const auto cell = [&](int lane) {
    return Cell{place.row(lane), place.column(lane), frame.job.first_frame, noise,
                frame.memory.tables};
  };
  const auto is_inside = [&](int i) { return model.layout.holds(place.row(i), place.column(i)); };
  const lanes::Each<Float3> light = mean_light(frame, model, tracer, cell);
  if (is_metering) return metering.note(tile - frame.tiles(), light, is_inside);
  lanes::for_each([&](int i) {
    if (is_inside(i))
      model.finish(frame.survey().exposure * light[i], cell(i), frame.traced_records());
  });
}

}  // namespace hilsense

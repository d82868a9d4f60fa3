#include "kernels/cuda/batcher.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "kernels/runner.h"

namespace hilsense::cuda {
namespace {

/// Where instances alone would leave the GPU idle, threads share each one's samples.
std::uint32_t width_of(const Job& job, const Program& program, std::uint64_t all_instances) {
  if (program.rays.exists() || program.state_bytes > largest_shared_state_bytes) return 1;
  // Each thread advances a copy of the state, and a user's `advance` is promised one call a sample.
  if (!runners()[program.model_index].is_built_in) return 1;
  const std::uint64_t wanted = std::bit_ceil(std::uint64_t{job.frames} * program.block);
  const std::uint64_t room = std::bit_floor(filling_threads / all_instances);
  return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(std::min(wanted, room), 1, 32));
}

/// A sector takes as long as its slowest tile, whose parts have narrower frustums. A whole frame is
/// never split, because its last bits would then depend on what else is in the window.
std::uint32_t warps_for_each(std::uint64_t tiles) {
  constexpr std::uint64_t filling_warps = 8192;
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(std::bit_floor(filling_warps / tiles), 1, 16));
}

}  // namespace

void place_in_batches(std::span<const Job> jobs, std::span<const Program> programs,
                      PlacedJob* placed, const PlacedJob* on_device, std::vector<Batch>& batches) {
  constexpr std::uint32_t most_rows_in_grid = 65535;
  std::uint64_t instances = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    placed[i] = {jobs[i]};
    instances += programs[jobs[i].program].count;
  }
  std::ranges::sort(placed, placed + jobs.size(), {}, [&](const PlacedJob& entry) {
    return std::tuple(programs[entry.job.program].model_index, entry.job.program,
                      entry.job.first_frame);
  });
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    PlacedJob& entry = placed[i];
    const Program& program = programs[entry.job.program];
    if (i == 0 || batches.back().model_index != program.model_index ||
        batches.back().job_count == most_rows_in_grid)
      batches.push_back({.model_index = program.model_index, .many_jobs = on_device + i});
    Batch& batch = batches.back();
    entry.width = width_of(entry.job, program, instances);
    // An instance's threads lie within one warp.
    entry.first_thread = (batch.threads + entry.width - 1) / entry.width * entry.width;
    batch.threads = entry.first_thread + program.count * entry.width;
    if (batch.job_count < Batch::few) batch.few_jobs.at(batch.job_count) = entry;
    ++batch.job_count;
    const RayWork& rays = program.rays;
    if (!rays.exists()) continue;
    batch.most_poses = std::max(batch.most_poses, rays.instants * rays.scene.moving());
    batch.has_detail = rays.scene.has_detail;
    batch.moving_bodies = rays.scene.moving();
    batch.most_tiles = std::max(batch.most_tiles, entry.job.sector.tiles(rays.layout));
    batch.most_metered_tiles = std::max(batch.most_metered_tiles, rays.metered_tiles());
    if (entry.job.sector.exists())
      batch.warps_per_tile = warps_for_each(std::uint64_t{batch.most_tiles} * batch.job_count);
    if (entry.job.sector.moves_records(rays.layout))
      batch.most_chunks = std::max(batch.most_chunks, rays.chunks());
  }
}

}  // namespace hilsense::cuda

// In each launch, blockIdx.y is the frame, and blocks beyond that frame's own size do nothing.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "kernels/cuda/frame_kernels.h"
#include "kernels/rays/metering.h"
#include "kernels/rays/scene_poser.h"

namespace hilsense::cuda {
namespace {

// Small blocks find room sooner on a GPU that is busy with rays.
constexpr unsigned team_threads = 128;
constexpr unsigned chunk_records = RayWork::chunk_records;

using Sum = cub::BlockReduce<std::uint32_t, team_threads>;
using Scan = cub::BlockScan<std::uint32_t, team_threads>;

__global__ void __launch_bounds__(team_threads)
    survey_scene(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  ScenePoser({memory, batch[blockIdx.y].job}).survey();
}

__global__ void __launch_bounds__(threads_per_block)
    list_bodies(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  const RayFrame frame{memory, batch[blockIdx.y].job};
  const std::uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < frame.work().scene.moving()) ScenePoser(frame).list(index);
}

__global__ void __launch_bounds__(threads_per_block)
    pose_bodies(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  const ScenePoser poser({memory, batch[blockIdx.y].job});
  for (std::uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
       i < poser.listed() * poser.instants(); i += gridDim.x * blockDim.x)
    poser.pose(i / poser.instants(), i % poser.instants());
}

__global__ void __launch_bounds__(team_threads)
    build_trees(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  ScenePoser({memory, batch[blockIdx.y].job}).build_tree();
}

/// The thread of a camera's first frame takes all of them, which follow in order.
__global__ void __launch_bounds__(1)
    expose_frames(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  const std::uint32_t camera = batch[blockIdx.y].job.program;
  if (blockIdx.y > 0 && batch[blockIdx.y - 1].job.program == camera) return;
  if (!memory.programs[camera].rays.auto_exposure.exists()) return;
  for (std::uint32_t i = blockIdx.y; i < batch.job_count && batch[i].job.program == camera; ++i)
    Metering{{memory, batch[i].job}}.expose();
}

__device__ bool has_chunk(const RayFrame& frame) {
  return frame.moves_records() && blockIdx.x < frame.work().chunks();
}

constexpr unsigned records_per_thread = chunk_records / team_threads;

/// Of the block's chunk.
__device__ bool is_kept(const RayFrame& frame, std::uint32_t in_chunk) {
  const std::uint64_t record = std::uint64_t{blockIdx.x} * chunk_records + in_chunk;
  return record < frame.work().layout.records() && frame.is_kept(record);
}

__device__ std::uint32_t* chunk_counts(const RayFrame& frame) {
  return frame.scratch<std::uint32_t>(frame.work().scratch.chunk_counts);
}

__global__ void __launch_bounds__(team_threads)
    count_chunks(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  const RayFrame frame{memory, batch[blockIdx.y].job};
  if (!has_chunk(frame) || !frame.work().layout.is_compacted) return;
  __shared__ Sum::TempStorage storage;
  std::uint32_t kept = 0;
  HILSENSE_UNROLL
  for (unsigned i = 0; i < records_per_thread; ++i)
    kept += is_kept(frame, i * team_threads + threadIdx.x) ? 1 : 0;
  kept = Sum(storage).Sum(kept);
  if (threadIdx.x == 0) chunk_counts(frame)[blockIdx.x] = kept;
}

__device__ void copy_chunk(const RayFrame& frame) {
  const std::uint64_t words = frame.work().record_bytes() / sizeof(uint4);
  const std::uint64_t chunk_words =
      chunk_records / sizeof(uint4) * frame.work().layout.record_bytes;
  for (std::uint64_t i = blockIdx.x * chunk_words + threadIdx.x;
       i < std::min(words, (blockIdx.x + 1) * chunk_words); i += team_threads) {
    reinterpret_cast<uint4*>(frame.final_records())[i] =
        reinterpret_cast<const uint4*>(frame.traced_records())[i];
  }
}

__global__ void __launch_bounds__(team_threads)
    move_chunks(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  __shared__ Sum::TempStorage sum_storage;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ std::uint32_t chunk_start;
  __shared__ std::uint16_t sources[chunk_records];  // of those that are kept

  const RayFrame frame{memory, batch[blockIdx.y].job};
  const RayWork& work = frame.work();
  if (!has_chunk(frame)) return;
  if (!work.layout.is_compacted) return copy_chunk(frame);
  std::uint32_t earlier = 0;
  for (std::uint32_t chunk = threadIdx.x; chunk < blockIdx.x; chunk += team_threads)
    earlier += chunk_counts(frame)[chunk];
  earlier = Sum(sum_storage).Sum(earlier);
  if (threadIdx.x == 0) chunk_start = earlier;
  std::uint32_t keeps[records_per_thread];
  std::uint32_t places[records_per_thread];
  std::uint32_t kept = 0;
  HILSENSE_UNROLL
  for (unsigned i = 0; i < records_per_thread; ++i)
    keeps[i] = is_kept(frame, threadIdx.x * records_per_thread + i) ? 1 : 0;
  Scan(scan_storage).ExclusiveSum(keeps, places, kept);
  HILSENSE_UNROLL
  for (unsigned i = 0; i < records_per_thread; ++i) {
    if (keeps[i] != 0) sources[places[i]] = threadIdx.x * records_per_thread + i;
  }
  __syncthreads();
  if (blockIdx.x + 1 == work.chunks() && threadIdx.x == 0) frame.counts().all = chunk_start + kept;
  // A sweep's compacted records are in the order of its columns.
  const std::uint64_t columns_before = frame.job.sector.first_strip * work.layout.tile_columns;
  if (blockIdx.x == work.layout.records() / work.layout.columns * columns_before / chunk_records &&
      threadIdx.x == 0)
    frame.counts().of_earlier_sectors = chunk_start;

  const std::uint32_t words = work.layout.record_bytes / sizeof(uint2);
  const uint2* __restrict__ from = reinterpret_cast<const uint2*>(frame.traced_records()) +
                                   std::size_t{blockIdx.x} * chunk_records * words;
  uint2* __restrict__ to =
      reinterpret_cast<uint2*>(frame.final_records()) + std::size_t{chunk_start} * words;
#pragma unroll 8
  for (std::uint32_t i = threadIdx.x; i < kept * words; i += team_threads)
    to[i] = __ldg(&from[sources[i / words] * words + i % words]);
}

}  // namespace

void launch_posing(const Memory& memory, const Batch& batch, const Launcher& launch) {
  constexpr unsigned filling_blocks = 2048;
  launch("pose the scene", survey_scene, {1, batch.job_count}, team_threads, memory, batch);
  if (batch.moving_bodies == 0) return;
  launch("pose the scene", list_bodies,
         {blocks_for(batch.moving_bodies, threads_per_block), batch.job_count}, threads_per_block,
         memory, batch);
  const unsigned blocks = std::min(blocks_for(batch.most_poses, threads_per_block),
                                   1 + filling_blocks / batch.job_count);
  launch("pose the scene", pose_bodies, {blocks, batch.job_count}, threads_per_block, memory,
         batch);
  launch("pose the scene", build_trees, {1, batch.job_count}, team_threads, memory, batch);
}

void launch_exposure(const Memory& memory, const Batch& batch, const Launcher& launch) {
  launch("meter the light", expose_frames, {1, batch.job_count}, 1, memory, batch);
}

void launch_compaction(const Memory& memory, const Batch& batch, const Launcher& launch) {
  if (batch.most_chunks == 0) return;
  for (const auto kernel : {count_chunks, move_chunks})
    launch("compact a frame", kernel, {batch.most_chunks, batch.job_count}, team_threads, memory,
           batch);
}

std::vector<const void*> frame_kernels() {
  std::vector<const void*> kernels;
  for (const auto kernel : {survey_scene, list_bodies, pose_bodies, build_trees, expose_frames,
                            count_chunks, move_chunks})
    kernels.push_back(reinterpret_cast<const void*>(kernel));
  return kernels;
}

}  // namespace hilsense::cuda

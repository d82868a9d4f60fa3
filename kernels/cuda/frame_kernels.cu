// In each launch, blockIdx.y is the frame, and blocks beyond that frame's own size do nothing.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "kernels/cuda/frame_kernels.h"
#include "kernels/cuda/handles.h"
#include "kernels/rays/run_frame.h"

namespace hilsense::cuda {
namespace {

constexpr unsigned snapshots_per_block = 64;
constexpr unsigned chunk_records = RayWork::chunk_records;

__global__ void take_snapshots(const __grid_constant__ Memory memory,
                               const __grid_constant__ Batch batch) {
  const RayFrame frame{memory, batch[blockIdx.y].job};
  const std::uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < frame.program().rays.snapshots()) frame.take_snapshot(index);
}

__device__ bool is_own_record_kept(const RayFrame& frame) {
  const std::uint64_t record = std::uint64_t{blockIdx.x} * chunk_records + threadIdx.x;
  return record < frame.program().rays.layout.records() && frame.is_kept(record);
}

__global__ void __launch_bounds__(chunk_records)
    count_chunks(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  const RayFrame frame{memory, batch[blockIdx.y].job};
  if (blockIdx.x >= frame.program().rays.chunks()) return;
  const int kept = __syncthreads_count(is_own_record_kept(frame));
  if (threadIdx.x == 0) frame.chunk_counts()[blockIdx.x] = kept;
}

__global__ void __launch_bounds__(chunk_records)
    move_chunks(const __grid_constant__ Memory memory, const __grid_constant__ Batch batch) {
  using Sum = cub::BlockReduce<std::uint32_t, chunk_records>;
  using Scan = cub::BlockScan<std::uint32_t, chunk_records>;
  __shared__ Sum::TempStorage sum_storage;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ std::uint32_t chunk_start;

  const RayFrame frame{memory, batch[blockIdx.y].job};
  const RayWork& work = frame.program().rays;
  if (blockIdx.x >= work.chunks()) return;
  std::uint32_t earlier = 0;
  for (std::uint32_t chunk = threadIdx.x; chunk < blockIdx.x; chunk += chunk_records)
    earlier += frame.chunk_counts()[chunk];
  earlier = Sum(sum_storage).Sum(earlier);
  if (threadIdx.x == 0) chunk_start = earlier;
  const bool is_kept = is_own_record_kept(frame);
  std::uint32_t place = 0;
  std::uint32_t kept = 0;
  Scan(scan_storage).ExclusiveSum(is_kept ? 1 : 0, place, kept);
  __syncthreads();
  if (blockIdx.x + 1 == work.chunks() && threadIdx.x == 0)
    frame.set_record_count(chunk_start + kept);
  if (!is_kept) return;

  const std::size_t words = work.layout.record_bytes / sizeof(std::uint32_t);
  const auto* from = reinterpret_cast<const std::uint32_t*>(frame.loose_records()) +
                     (std::size_t{blockIdx.x} * chunk_records + threadIdx.x) * words;
  auto* to =
      reinterpret_cast<std::uint32_t*>(frame.final_records()) + (chunk_start + place) * words;
  for (std::size_t i = 0; i < words; ++i) to[i] = from[i];
}

}  // namespace

void launch_snapshots(const Memory& memory, const Batch& batch, const Launcher& launch) {
  launch("pose the scene", take_snapshots,
         {blocks_for(batch.most_snapshots, snapshots_per_block), batch.job_count},
         snapshots_per_block, memory, batch);
}

void launch_compaction(const Memory& memory, const Batch& batch, const Launcher& launch) {
  if (batch.most_chunks == 0) return;
  for (const auto kernel : {count_chunks, move_chunks})
    launch("compact a frame", kernel, {batch.most_chunks, batch.job_count}, chunk_records, memory,
           batch);
}

std::vector<const void*> frame_kernels() {
  std::vector<const void*> kernels;
  for (const auto kernel : {take_snapshots, count_chunks, move_chunks})
    kernels.push_back(reinterpret_cast<const void*>(kernel));
  return kernels;
}

}  // namespace hilsense::cuda

#include "kernels/passes.h"

#include <algorithm>

namespace hilsense {

std::span<const Pass> PassDivider::divide(const Work& work) {
  constexpr std::uint64_t enough_rays = 2'000'000;  // to fill a GPU many times over
  jobs_.clear();
  jobs_.reserve(workload_.window_frames);  // the passes point into it
  edits_.assign(work.edits.begin(), work.edits.end());
  passes_.clear();
  auto edit = edits_.begin();
  for (auto job = work.jobs.begin(); job != work.jobs.end();) {
    const std::size_t first = jobs_.size();
    std::uint64_t scratch_bytes = 0;
    std::uint64_t end_offset = 0;
    for (std::uint64_t rays = 0; job != work.jobs.end() && rays < enough_rays; ++job) {
      const Program& program = workload_.programs[job->program];
      const std::uint64_t frame_scratch = program.rays.scratch_bytes();
      if (scratch_bytes + job->frames * frame_scratch > workload_.scratch_bytes) break;
      if (!program.rays.exists()) jobs_.push_back(*job);
      for (std::uint32_t i = 0; program.rays.exists() && i < job->frames; ++i) {
        jobs_.emplace_back(job->frame(i, program)).scratch_offset = scratch_bytes;
        scratch_bytes += frame_scratch;
        rays += std::uint64_t{lanes::count} * job->sector.tiles(program.rays.layout);
      }
      end_offset = job->output_offset + job->frames * program.frame_bytes;
    }
    const auto first_edit = edit;
    while (edit != edits_.end() && edit->output_offset < end_offset) ++edit;
    std::ranges::sort(first_edit, edit, {}, &Edit::round);
    passes_.push_back({std::span(jobs_).subspan(first), {first_edit, edit}, end_offset});
  }
  return passes_;
}

}  // namespace hilsense

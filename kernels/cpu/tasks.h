#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/host/thread_pool.h"

namespace hilsense {

/// Splits large pieces of work and gathers small ones, so that each task is worth a thread.
class Tasks {
 public:
  /// Some of the parts of an item: a job's instances, a frame's tiles or an edit's elements.
  struct Slice {
    std::uint32_t item;
    std::uint32_t begin;
    std::uint32_t end;
  };

  /// Each part costs about as much as that many samples or rays.
  void add(std::uint32_t item, std::uint32_t parts, std::uint64_t samples) {
    constexpr std::uint64_t samples_per_task = 1024;  // less is not worth waking a thread for
    constexpr std::uint64_t least_parts = 16;         // neighbours write to one cache line
    const auto stride =
        static_cast<std::uint32_t>(std::max(least_parts, samples_per_task / samples));
    for (std::uint32_t begin = 0; begin < parts; begin += stride) {
      if (starts_.empty() || gathered_ >= samples_per_task) {
        starts_.push_back(slices_.size());
        gathered_ = 0;
      }
      slices_.push_back({item, begin, std::min(begin + stride, parts)});
      gathered_ += samples * (slices_.back().end - begin);
    }
  }

  /// Calls `work` for each slice, and forgets them.
  template <class Work>
  void run(ThreadPool& pool, const Work& work) {
    starts_.push_back(slices_.size());
    pool.run(starts_.size() - 1, [this, &work](std::size_t task) {
      for (std::size_t i = starts_[task]; i < starts_[task + 1]; ++i) work(slices_[i]);
    });
    slices_.clear();
    starts_.clear();
  }

 private:
  std::vector<Slice> slices_;
  std::vector<std::size_t> starts_;  // of each task's slices
  std::uint64_t gathered_ = 0;       // samples in the latest task
};

}  // namespace hilsense

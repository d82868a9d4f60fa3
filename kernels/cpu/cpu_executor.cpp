#include "kernels/cpu/cpu_executor.h"

#include <algorithm>

#include "kernels/cpu/thread_pool.h"
#include "kernels/run_instance.h"
#include "models/all.h"

namespace hilsense {
namespace {

// Less work than this is not worth waking a thread for.
constexpr std::uint64_t samples_per_task = 1024;
// Neighbouring instances write to one cache line, so they stay on one thread.
constexpr std::uint64_t least_instances_per_task = 16;

/// Some of a job's instances.
struct Slice {
  const Job* job;
  std::uint32_t begin;
  std::uint32_t end;
};

template <class Model>
void run_slice(const Memory& memory, const Slice& slice) {
  for (std::uint32_t instance = slice.begin; instance < slice.end; ++instance) {
    run_instance<Model>(memory, *slice.job, instance);
  }
}

class CpuExecutor final : public Executor {
 public:
  CpuExecutor(Workload workload, int threads)
      : workload_(std::move(workload)),
        state_offsets_(workload_.state_offsets()),
        states_(state_offsets_.back()),
        output_(std::max<std::size_t>(workload_.window_bytes, 1)),
        pool_(threads) {
    AllModels::for_each(
        [this]<class Model>(std::type_identity<Model>) { runners_.push_back(run_slice<Model>); });
  }

  std::size_t slots() const override { return 1; }

  void submit(std::size_t /*slot*/, std::span<const Job> jobs, std::size_t /*bytes*/,
              Gate /*gate*/) override {
    divide_into_tasks(jobs);
    const Memory memory{workload_.programs.data(), state_offsets_.data(),
                        Tables{workload_.tables.data()}, states_.data(), output_.data()};
    pool_.run(task_starts_.size() - 1, [&](std::size_t task) {
      for (std::size_t i = task_starts_[task]; i < task_starts_[task + 1]; ++i) {
        runners_[memory.programs[slices_[i].job->program].model_index](memory, slices_[i]);
      }
    });
  }

  const std::byte* collect(std::size_t /*slot*/) override { return output_.data(); }

 private:
  /// Splits large jobs and gathers small ones, so that each task is a run of slices.
  void divide_into_tasks(std::span<const Job> jobs) {
    slices_.clear();
    task_starts_.assign(1, 0);
    std::uint64_t gathered = 0;
    for (const Job& job : jobs) {
      const Program& program = workload_.programs[job.program];
      const std::uint64_t samples = std::uint64_t{job.frames} * program.block;
      const auto stride = static_cast<std::uint32_t>(
          std::max(least_instances_per_task, samples_per_task / samples));
      for (std::uint32_t begin = 0; begin < program.count; begin += stride) {
        if (gathered >= samples_per_task) {
          task_starts_.push_back(slices_.size());
          gathered = 0;
        }
        slices_.push_back({&job, begin, std::min(begin + stride, program.count)});
        gathered += samples * (slices_.back().end - begin);
      }
    }
    task_starts_.push_back(slices_.size());
  }

  Workload workload_;
  std::vector<std::uint64_t> state_offsets_;
  std::vector<std::byte> states_;
  std::vector<std::byte> output_;
  std::vector<void (*)(const Memory&, const Slice&)> runners_;  // by model index
  std::vector<Slice> slices_;
  std::vector<std::size_t> task_starts_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Executor> make_cpu_executor(Workload workload, int threads) {
  return std::make_unique<CpuExecutor>(std::move(workload), threads);
}

}  // namespace hilsense

#include "kernels/cpu/cpu_executor.h"

#include <algorithm>
#include <cstring>

#include "kernels/cpu/embree_tracer.h"
#include "kernels/cpu/run_edits.h"
#include "kernels/cpu/tasks.h"
#include "kernels/passes.h"
#include "kernels/rays/metering.h"
#include "kernels/rays/scene_poser.h"
#include "kernels/runner.h"

namespace hilsense {
namespace {

void compact(const RayFrame& frame) {
  const CellLayout& layout = frame.program().rays.layout;
  if (!frame.moves_records()) return;
  if (!layout.is_compacted) {
    std::memcpy(frame.final_records(), frame.traced_records(), frame.work().record_bytes());
    return;
  }
  std::uint64_t kept = 0;
  for (std::uint64_t record = 0; record < layout.records(); ++record) {
    if (!frame.is_kept(record)) continue;
    std::memcpy(frame.final_records() + kept++ * layout.record_bytes,
                frame.traced_records() + record * layout.record_bytes, layout.record_bytes);
  }
  frame.counts().all = kept;
}

class CpuExecutor final : public Executor {
 public:
  CpuExecutor(Workload workload, int threads)
      : workload_(std::move(workload)),
        state_offsets_(workload_.state_offsets()),
        states_(state_offsets_.back()),
        output_(std::max<std::size_t>(workload_.window_bytes, 1)),
        scratch_(workload_.scratch_bytes),
        tracer_(workload_.built_scene<EmbreeTracer>()),
        live_(workload_.live, workload_.live_inputs),
        used_(workload_.live.size()),
        pool_(threads) {}

  std::size_t slots() const override { return 1; }

  void submit(std::size_t /*slot*/, const Work& work, Gate /*gate*/) override {
    catch_up();
    for (std::size_t i = 0; i < used_.size(); ++i) used_[i] = live_.states_of(i);
    const Memory memory{workload_.programs.data(),
                        state_offsets_.data(),
                        Tables{workload_.tables.data(), live_.copies()},
                        states_.data(),
                        output_.data(),
                        scratch_.data()};
    for (const Pass& pass : divider_.divide(work)) {
      run_models(memory, pass.jobs);
      run_edits(memory, pass.edits);
    }
  }

  std::byte* collect(std::size_t /*slot*/) override { return output_.data(); }

  std::span<const LiveStates> states_used(std::size_t /*slot*/) const override { return used_; }

  void catch_up() override { live_.catch_up(); }

  std::shared_ptr<std::byte> allocate(std::size_t bytes, const void* content) override {
    const auto memory = std::make_shared<std::vector<std::byte>>(bytes);
    if (content != nullptr) std::memcpy(memory->data(), content, bytes);
    return {memory, memory->data()};
  }

 private:
  void pose_scenes(const Memory& memory) {
    const auto poser = [&](std::size_t i) { return ScenePoser({memory, *ray_frames_[i]}); };
    pool_.run(ray_frames_.size(), [&](std::size_t i) {
      const ScenePoser own = poser(i);
      own.survey();
      const std::uint32_t moving = memory.programs[ray_frames_[i]->program].rays.scene.moving();
      for (std::uint32_t body = 0; body < moving; ++body) own.list(body);
    });
    for (std::uint32_t i = 0; i < ray_frames_.size(); ++i)
      tasks_.add(i, poser(i).listed(), poser(i).instants());
    tasks_.run(pool_, [&](const Tasks::Slice& slice) {
      const ScenePoser own = poser(slice.item);
      for (std::uint32_t place = slice.begin; place < slice.end; ++place) {
        for (std::uint32_t step = 0; step < own.instants(); ++step) own.pose(place, step);
      }
    });
    pool_.run(ray_frames_.size(), [&](std::size_t i) { poser(i).build_tree(); });
  }

  void run_tasks(const Memory& memory, std::span<const Job> jobs, bool is_metering) {
    tasks_.run(pool_, [&](const Tasks::Slice& slice) {
      const Job& job = jobs[slice.item];
      const std::uint32_t first = is_metering ? RayFrame{memory, job}.tiles() : 0;
      runners()[memory.programs[job.program].model_index].on_cpu(memory, job, first + slice.begin,
                                                                 first + slice.end, *tracer_);
    });
  }

  void meter_light(const Memory& memory, std::span<const Job> jobs) {
    for (std::uint32_t i = 0; i < jobs.size(); ++i)
      tasks_.add(i, memory.programs[jobs[i].program].rays.metered_tiles(), lanes::count);
    run_tasks(memory, jobs, true);
    for (const Job* job : ray_frames_) {
      const RayFrame frame{memory, *job};
      if (frame.work().auto_exposure.exists()) Metering{frame}.expose();
    }
  }

  void run_models(const Memory& memory, std::span<const Job> jobs) {
    ray_frames_.clear();
    for (const Job& job : jobs) {
      if (workload_.programs[job.program].rays.exists()) ray_frames_.push_back(&job);
    }
    if (!ray_frames_.empty()) {
      pose_scenes(memory);
      meter_light(memory, jobs);
    }
    for (std::uint32_t i = 0; i < jobs.size(); ++i) {
      const Program& program = workload_.programs[jobs[i].program];
      const CellLayout& layout = program.rays.layout;
      if (program.rays.exists()) {
        tasks_.add(i, jobs[i].sector.tiles(layout), layout.rays() / layout.tiles());
      } else {
        tasks_.add(i, program.count, std::uint64_t{jobs[i].frames} * program.block);
      }
    }
    run_tasks(memory, jobs, false);
    pool_.run(ray_frames_.size(), [&](std::size_t i) { compact({memory, *ray_frames_[i]}); });
  }

  void run_edits(const Memory& memory, std::span<const Edit> edits) {
    constexpr std::uint32_t elements_per_sample = 8;  // in cost
    for (std::uint32_t i = 0; i < edits.size(); ++i) {
      tasks_.add(i, (edits[i].elements + elements_per_sample - 1) / elements_per_sample, 1);
      if (i + 1 < edits.size() && edits[i + 1].round == edits[i].round) continue;
      tasks_.run(pool_, [&](const Tasks::Slice& slice) {
        run_edit(memory, edits[slice.item], slice.begin * elements_per_sample,
                 slice.end * elements_per_sample);
      });
    }
  }

  Workload workload_;
  std::vector<std::uint64_t> state_offsets_;
  std::vector<std::byte> states_;
  std::vector<std::byte> output_;
  std::vector<std::byte> scratch_;
  std::shared_ptr<const EmbreeTracer> tracer_;
  LiveView live_;
  std::vector<LiveStates> used_;

  PassDivider divider_{workload_};
  std::vector<const Job*> ray_frames_;
  Tasks tasks_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Executor> make_cpu_executor(Workload workload, int threads) {
  return std::make_unique<CpuExecutor>(std::move(workload), threads);
}

}  // namespace hilsense

#include "sim/engine/backend.h"

#include <algorithm>

#include <fmt/core.h>

#include "kernels/cpu/cpu_executor.h"
#include "kernels/host/control_group.h"
#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/engine/too_large.h"
#include "sim/plan/plan.h"

namespace hilsense {
namespace {

/// A paced run leaves some cores to the threads that release and carry frames.
int fitting_threads(bool is_paced) {
  const int cores = usable_cores();
  return is_paced ? std::max(std::min(cores, 2), cores * 3 / 4) : cores;
}

/// Linux grants more than it has and then kills the process, so it is better not to ask.
void check_memory(const Workload& workload, std::size_t slots) {
  constexpr std::size_t windows_in_messages = 2;
  const std::uint64_t available = usable_memory_bytes();
  const std::uint64_t needed =
      (slots + windows_in_messages) * workload.window_bytes +
      (slots == 1 ? workload.scratch_bytes + workload.state_offsets().back() : 0);
  if (needed <= available) return;
  throw TooLarge(fmt::format(
      "the frames that are due together need {} of memory, and this machine has {} for it; "
      "use fewer or smaller sensors",
      format_bytes(needed), format_bytes(available)));
}

void find_gpu(Backend& backend) {
  const GpuSurvey survey = survey_gpus(true);
  backend.why_no_gpu = survey.problem;
  if (survey.gpus.empty()) return;
  const Gpu& last_tried = survey.gpus.back();
  if (last_tried.problem.empty()) {
    backend.gpu = last_tried;
  } else {
    backend.why_no_gpu = last_tried.name + ": " + last_tried.problem;
  }
}

}  // namespace

Backend Backend::choose(const RunOptions& options) {
  Backend backend;
  backend.threads = options.threads > 0 ? options.threads : fitting_threads(options.is_paced());
  backend.is_automatic = options.processor == Processor::automatic;
  if (options.processor != Processor::cpu) find_gpu(backend);
  if (backend.gpu) {
    backend.pacer = options.is_paced() ? options.pacer : Pacer::host;
  } else if (options.processor == Processor::cuda) {
    throw InputError("--backend cuda needs a usable GPU: " + backend.why_no_gpu);
  } else if (options.pacer == Pacer::device_sleep) {
    throw InputError(
        "--pacer device-sleep needs a usable GPU: " +
        (backend.why_no_gpu.empty() ? "--backend cpu rules it out" : backend.why_no_gpu));
  }
  return backend;
}

bool Backend::suits_the_cpu(const SensorPlan& sensor) {
  constexpr std::uint64_t most_samples = 16;
  return sensor.is_live && !sensor.program.traces &&
         std::uint64_t{sensor.source_count} * sensor.program.block <= most_samples;
}

std::string Backend::name() const {
  if (gpu) return fmt::format("cuda ({})", gpu->name);
  return fmt::format("cpu ({} thread{})", threads, threads == 1 ? "" : "s");
}

std::unique_ptr<Executor> Backend::make_executor(Workload workload) const {
  check_memory(workload, gpu ? gpu_slots_for(workload.window_bytes) : 1);
  return gpu ? make_cuda_executor(workload, gpu->index)
             : make_cpu_executor(std::move(workload), threads);
}

}  // namespace hilsense

// The GPU by itself: its sleep, its power and the models' kernels.
#include <algorithm>

#include <dlfcn.h>
#include <fmt/format.h>

#include "bench/cases.h"
#include "kernels/probes/probes.h"
#include "sim/engine/offline.h"
#include "sim/plan/load.h"

namespace hilsense::bench {

namespace {

void sleeps(Scorecard& card, const Settings& /*settings*/) {
  constexpr int warps_on_a_multiprocessor = 32;
  const Gpu gpu = cuda_backend().gpu.value();
  card.note("GPU", gpu.name);
  card.note("request", "shortest / median / longest by %globaltimer; the median by clock64");
  for (const std::uint32_t request_ns :
       {0, 100, 1000, 10'000, 50'000, 100'000, 500'000, 1'000'000, 2'000'000, 100'000'000}) {
    const std::string request = format_duration(std::int64_t{request_ns});
    for (const int warps : {1, warps_on_a_multiprocessor * gpu.multiprocessors}) {
      Histogram timer;
      Histogram cycles;
      for (const Nap& nap : time_naps(request_ns, warps, gpu.index)) {
        timer.add(nap.timer_ns);
        cycles.add(nap.cycles);
      }
      card.note(fmt::format("{}, {} warp(s)", request, warps),
                fmt::format("{} / {} / {}; {} cycles", format_duration(timer.min()),
                            format_duration(timer.quantile(0.5)), format_duration(timer.max()),
                            cycles.quantile(0.5)));
    }
    const std::int64_t began_ns = host_now_ns();
    sleep_for(request_ns);
    card.note(request + ", once on the host", elapsed(host_now_ns() - began_ns));
  }
}

/// Through NVML, which comes with the driver and so is loaded at run time.
class EnergyMeter {
 public:
  explicit EnergyMeter(int gpu) {
    call("nvmlInit_v2");
    call("nvmlDeviceGetHandleByPciBusId_v2", gpu_bus_id(gpu).c_str(), &device_);
  }

  /// The mean power while `work` runs.
  template <class Work>
  double watts_during(Work work) {
    const std::int64_t began_ns = host_now_ns();
    const double before = joules();
    work();
    return (joules() - before) / seconds(host_now_ns() - began_ns);
  }

 private:
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) {
    void* function = library_ ? dlsym(library_.get(), name) : nullptr;
    if (function == nullptr)
      throw std::runtime_error("measuring power needs the driver's libnvidia-ml.so.1");
    if (const int status = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
        status != 0)
      throw std::runtime_error(fmt::format("{} failed with status {}", name, status));
  }

  double joules() {
    unsigned long long millijoules = 0;
    call("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules);
    return 1e-3 * static_cast<double>(millijoules);
  }

  std::unique_ptr<void, int (*)(void*)> library_{
      dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_NODELETE), dlclose};
  void* device_ = nullptr;
};

/// A window each millisecond, behind its gate.
void run_paced(Executor& executor, WindowPlanner& planner, Gate::Kind gate,
               std::int64_t duration_ns) {
  const std::int64_t zero_ns = host_now_ns();
  const auto wait_for = [&](std::size_t slot) {
    while (executor.collect(slot) == nullptr) sleep_for(100 * microsecond);
  };
  for (std::int64_t i = 0; i * millisecond < duration_ns; ++i) {
    const std::size_t slot = static_cast<std::size_t>(i) % executor.slots();
    wait_for(slot);
    const Window window = planner.take();
    executor.submit(slot, {window.jobs, {}, std::array{Copy{0, window.bytes}}},
                    {gate, zero_ns + i * millisecond});
  }
  for (std::size_t slot = 0; slot < executor.slots(); ++slot) wait_for(slot);
}

void power(Scorecard& card, const Settings& settings) {
  const Backend backend = cuda_backend();
  const std::int64_t each_ns = std::max(settings.duration_ns / 10, second);
  EnergyMeter meter(backend.gpu->index);
  card.note("GPU", backend.gpu->name);
  card.note("idle", amount(meter.watts_during([&] { sleep_for(each_ns); }), "W"));
  for (const int count : {1, 50'000, 1'000'000}) {
    const Plan plan = read_plan(load_rate_file(
        Trial{{"imu"}, {}}.write(), {{fmt::format("sensors.imu.count={}", count), "bench"}}));
    WindowPlanner planner(all_sensors(plan), millisecond, std::nullopt);
    const std::unique_ptr<Executor> executor = backend.make_executor(planner.workload(plan));
    const auto watts = [&](Gate::Kind gate) {
      return meter.watts_during([&] { run_paced(*executor, planner, gate, each_ns); });
    };
    const std::string work = fmt::format("{} IMU(s) at 1 kHz", count);
    card.note(work + ", with a sleeping gate", amount(watts(Gate::Kind::until), "W"));
    card.note(work + ", with a spinning gate", amount(watts(Gate::Kind::spin), "W"));
  }
}

void kernels(Scorecard& card, const Settings& /*settings*/) {
  town();
  const Backend backend = cuda_backend();
  const Plan plan = read_plan(load_rate_file(Trial{{"models"}, {}}.write(), {}));
  // Executors share the scene's trees only while one of them lives.
  const Workload scene = WindowPlanner({&plan.sensors.back()}, 1, std::nullopt).workload(plan);
  const std::array keepers{backend.make_executor(scene), Backend{}.make_executor(scene)};
  card.note("GPU", backend.gpu->name);
  card.note("model",
            "registers; local memory, with any spills; occupancy; samples or rays a second, and on "
            "one core");
  for (const SensorPlan& sensor : plan.sensors) {
    const KernelFigures kernel = kernel_figures(sensor.program.model_index, backend.gpu->index);
    const double on_gpu = rate_of(plan, sensor, backend, 10);
    const double on_core = rate_of(plan, sensor, {}, 1);
    card.note(sensor.type->name,
              {fmt::format("{}; {} B; {:.0f}%; {}, {}", kernel.registers, kernel.local_bytes,
                           100 * kernel.occupancy, format_scaled(on_gpu, "/s"),
                           format_scaled(on_core, "/s")),
               {{static_cast<double>(kernel.registers), "registers", "registers"},
                {on_gpu, "/s", "GPU"},
                {on_core, "/s", "one core"}}});
  }
}

}  // namespace

std::vector<Case> gpu_cases() {
  return {{"sleep", "How long __nanosleep sleeps, for one warp and a full grid", true, sleeps},
          {"power", "The GPU's power against paced load, for a sleeping and a spinning gate", true,
           power},
          {"kernels", "Each model's registers, occupancy and rate", true, kernels}};
}

}  // namespace hilsense::bench

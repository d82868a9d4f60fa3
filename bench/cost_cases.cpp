// What faults and distant bodies add to the cost of a rig.
#include <fmt/core.h>

#include "bench/cases.h"
#include "bench/reader.h"
#include "sim/engine/offline.h"
#include "sim/plan/load.h"

namespace hilsense::bench {
namespace {

/// The time that the executor is busy for the trial's frames, without their copy to the host: the
/// least of three runs.
std::int64_t computing_ns(const Trial& trial, const Backend& backend, std::int64_t duration_ns) {
  const Plan plan = read_plan(load_rate_file(trial.write(), {}));
  const WindowPlanner start(all_sensors(plan), 5 * millisecond, duration_ns);
  const std::unique_ptr<Executor> executor = backend.make_executor(start.workload(plan));
  std::int64_t least_ns = never;
  for (int run = 0; run < 3; ++run) {
    std::vector<FaultStage> stages;
    for (const SensorPlan& sensor : plan.sensors) stages.emplace_back(sensor).follow(plan.faults);
    std::int64_t busy_ns = 0;
    for (WindowPlanner planner = start; planner.next_start_ns() != never;) {
      const Window window = planner.take();
      std::vector<Edit> edits;
      decide_window(window, stages, *executor, edits);
      busy_ns -= host_now_ns();
      executor->submit(0, {window.jobs, edits}, {});
      while (executor->collect(0) == nullptr) continue;
      busy_ns += host_now_ns();
    }
    least_ns = std::min(least_ns, busy_ns);
  }
  return least_ns;
}

void require_ratio(Scorecard& card, const std::string& what, const Trial& plain,
                   const Trial& burdened, const Backend& backend, std::int64_t duration_ns,
                   double limit) {
  const std::int64_t plain_ns = computing_ns(plain, backend, duration_ns);
  const double ratio = seconds(computing_ns(burdened, backend, duration_ns)) / seconds(plain_ns);
  card.note(what + ", without", elapsed(plain_ns));
  card.require(what + ", with", amount(ratio, "times"), fmt::format("<= {}", limit),
               ratio <= limit);
}

void faulted_car(Scorecard& card, const Settings& settings) {
  town();
  const Trial faulted{{"car"}, {"--backend=cuda"}, R"(faults:
  - {sensor: imu, kind: noise, field: gyro, deviation: 0.1}
  - {sensor: lidar, kind: noise, deviation: 0.1}
  - {sensor: front, kind: noise, deviation: 5}
  - {sensor: back, kind: noise, deviation: 5}
)"};
  const Readout readout = read_trial(faulted, settings.duration_ns);
  require_on_time(card, readout);
  card.note("arrival at one client that reads everything", spread(readout.arrival));
  require_ratio(card, "GPU time", {{"car"}, {}}, faulted, cuda_backend(), settings.duration_ns,
                1.1);
}

void cpu_fault(Scorecard& card, const Settings& settings) {
  const auto compare = [&](const std::string& name, const std::string& sensor,
                           const std::string& field) {
    const std::string rig = fmt::format("sensors: {{s: {{{}}}}}\n", sensor);
    require_ratio(
        card, name, {{}, {}, rig},
        {{},
         {},
         rig + fmt::format("faults: [{{sensor: s, kind: noise, deviation: 1, {}}}]", field)},
        {}, settings.duration_ns / 30, 2);
  };
  compare("256 analog channels", "type: analog, rate: 51.2 kHz, count: 256, block: 64, noise: 0.01",
          "");
  compare("1,000 IMUs", "preset: adis16470, rate: 1 kHz, count: 1000", "field: gyro");
  compare("a camera", "type: camera, rate: 30, width: 640, height: 480, full_well: 10000", "");
}

void cpu_bodies(Scorecard& card, const Settings& settings) {
  const auto compare = [&](const std::string& name, const std::string& sensor) {
    const auto among = [&](int bodies) {
      return Trial{{},
                   {},
                   fmt::format(R"(
world: {{scene: [{{ground: 500}}, {{box: [4, 2, 2], platform: far}}]}}
platforms:
  car: {{position: [0, 0, 1.8], trajectory: {{circle: {{radius: 10, speed: 5}}}}}}
  far: {{count: {}, position: [1000, 0, 0], spread: {{distance: 12}}, trajectory: {{circle: {{radius: 5, speed: 10}}}}}}
sensors: {{s: {{platform: car, {}}}}})",
                               bodies, sensor)};
    };
    require_ratio(card, name, among(1), among(700), {}, settings.duration_ns / 3, 2);
  };
  compare("a VLP-16", "preset: vlp16, rate: 10");
  compare("a range finder", "type: range, rate: 1 kHz");
}

}  // namespace

std::vector<Case> cost_cases() {
  return {{"faulted-car", "The car with a noise fault on every sensor", true, faulted_car},
          {"cpu-fault", "What a noise fault adds to a noisy sensor on one core", false, cpu_fault},
          {"cpu-bodies", "What 700 bodies out of reach add on one core", false, cpu_bodies}};
}

}  // namespace hilsense::bench

#include <fmt/core.h>

#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/simulate.h"

namespace hilsense::test {
namespace {

/// Each output grows at its input's rate, times its own number from 1.
class Integrator final : public Plant {
  void start(std::span<const double> /*inputs*/, std::span<double> outputs) override {
    std::ranges::fill(outputs, 0);
  }
  void step(std::int64_t /*time_ns*/, std::int64_t step_ns, std::span<const double> inputs,
            std::span<double> outputs) override {
    for (std::size_t i = 0; i < outputs.size(); ++i)
      outputs[i] += static_cast<double>(i + 1) * inputs[0] * seconds(step_ns);
  }
};

/// The plant writes `speed` and then `level`, from `push`.
Plan integrating_plan(std::uint32_t elements) {
  Plan plan = plan_of(fmt::format(R"(
variables:
  push: {{points: [[0, 100]]}}
  speed: {{unit: Hz}}
  level: {{unit: V, count: {0}}}
  run_up: {{unit: rpm, points: [[0, 0], [1, 6000]]}}
sensors:
  levels: {{type: analog, rate: 1000, block: 25, count: {0}, signal: [{{variable: level}}], adc: {{range: [0, 1e6]}}}}
  live: {{type: analog, rate: 4000, block: 100, signal: [{{sine: {{shaft: speed, amplitude: 1}}}}]}}
  bearing:
    type: analog
    rate: 4000
    block: 100
    signal: [{{impacts: {{shaft: run_up, order: 3, jitter: 1%, amplitude: 1, resonance: 900, decay: 2 ms}}, from: 0.1, rise: 0.1}}]
faults:
  - {{variable: "level[1]", kind: stuck, from: 0.1, duration: 0.05, every: 0.1}}
  - {{variable: "level[2]", kind: noise, deviation: 1}}
  - {{sensor: levels, instances: [3], kind: offset, value: -1e3, before_adc: true}}
  - {{sensor: levels, instances: [4], kind: stuck, value: -1, duration: 0.01, every: 0.03}}
)",
                                  elements));
  PlantPlan& plant = plan.plants.emplace_back();
  plant.name = plan.variables[1].plant = plan.variables[2].plant = "integrator";
  plant.step_ns = millisecond;
  plant.inputs = {{0, 0}};
  plant.outputs = {{1, 0}};
  for (std::uint32_t i = 0; i < elements; ++i) plant.outputs.push_back({2, i});
  plant.make = [] { return std::make_unique<Integrator>(); };
  return plan;
}

}  // namespace

TEST_CASE("a plant's outputs hold from the end of each step, and a shaft turns by their sum") {
  const Traces traces = record(integrating_plan(5), 0.3);
  const Trace& levels = traces.at("levels.values");
  CHECK(levels.over_instances(0) == std::vector<double>{0, 0, levels.at(0, 0, 2), 0, -1});
  CHECK_THAT(levels.at(170, 0, 0), near(2 * 17, 1e-5));
  CHECK_THAT(levels.at(149, 0, 1), near(3 * 10, 1e-5));
  CHECK_THAT(levels.at(150, 0, 1), near(3 * 15, 1e-5));
  // After n whole steps it has made 0.1 Hz x 1 ms x (0 + 1 + ... + n - 1) turns.
  for (const int n : {100, 217})
    CHECK_THAT(traces.at("live.values").at(4 * n),
               near(std::sin(two_pi * 1e-4 * n * (n - 1) / 2), 1e-5));
}

TEST_CASE("the GPU reads variables and their faults as the CPU does", "[gpu][sanitize]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  for (const std::uint32_t elements : {5, 2000}) {
    const Plan plan = integrating_plan(elements);
    const Traces on_gpu = record(plan, 0.3, *gpu);
    for (const auto& [name, expected] : record(plan, 0.3)) {
      const std::vector<double>& found = on_gpu.at(name).values;
      REQUIRE(found.size() == expected.values.size());
      double worst = 0;
      for (std::size_t i = 0; i < found.size(); ++i)
        worst = std::max(
            worst, std::abs(found[i] - expected.values[i]) / (1 + std::abs(expected.values[i])));
      CAPTURE(elements, name);
      CHECK(worst < 1e-5);
    }
  }
}

}  // namespace hilsense::test

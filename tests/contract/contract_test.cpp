#include <algorithm>

#include <fmt/core.h>

#include "sim/embedded.h"
#include "sim/text/strings.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/simulate.h"

namespace hilsense {
std::span<const EmbeddedFile> embedded_contract_samples();
}

namespace hilsense::test {

namespace {

/// A rate file with one sensor of the type, called `s`, with every feature of its model in use.
std::string rig_for(const SensorType& type, const std::string& settings,
                    const std::string& others = "", int seed = 5) {
  const auto sample =
      std::ranges::find(embedded_contract_samples(), type.name, &EmbeddedFile::name);
  INFO("every model needs a file in tests/contract/samples/");
  REQUIRE(sample != embedded_contract_samples().end());
  return fmt::format(R"(seed: {}
world: {{origin: {{latitude: 47, longitude: 8.5, altitude: 488}}}}
platforms:
  car:
    lead_in: 0.1 s
    ramp: 0.5 s
    trajectory:
      waypoints: [{{position: [0, 0, 0]}}, {{position: [2, 0, 0.3]}}, {{position: [1, 2, 0]}}]
      speed: 5
      at_end: loop
sensors:
  {}
  s:
    <<: {{{}}}
    {})",
                     seed, others, settings,
                     replaced(std::string(sample->content), "\n", "\n    "));
}

Traces run(const std::string& rig, const Backend& backend) {
  return record(plan_of(rig), 2, backend);
}

/// Whether each array of `part` equals that of `whole`, in the instances that it has.
bool is_identical(const Traces& part, const Traces& whole) {
  return std::ranges::all_of(part, [&](const auto& entry) {
    const Trace& trace = entry.second;
    for (std::size_t i = 0; i < trace.count * trace.axes; ++i) {
      if (trace.over_time(i % trace.axes, i / trace.axes) !=
          whole.at(entry.first).over_time(i % trace.axes, i / trace.axes))
        return false;
    }
    return true;
  });
}

void check_determinism(const Backend& backend) {
  for (const SensorType& type : sensor_types()) {
    INFO(type.name);
    const std::string plain = "rate: 200, count: 70";
    const Traces expected = run(rig_for(type, plain), backend);
    Backend threaded = backend;
    threaded.threads = 5;
    CHECK(is_identical(expected, run(rig_for(type, plain), threaded)));
    for (const int block : {5, 8, 400})
      CHECK(is_identical(expected,
                         run(rig_for(type, fmt::format("{}, block: {}", plain, block)), backend)));
    CHECK(is_identical(expected, run(rig_for(type, "rate: 200, count: 200"), backend)));
    // So fast a neighbour also cuts the run into many short windows.
    CHECK(is_identical(
        expected, run(rig_for(type, plain, "a: {type: imu, rate: 99999, gyro: {noise_density: 1}}"),
                      backend)));
    CHECK(is_identical(expected, run(rig_for(type, plain, "", 6), backend)) ==
          (type.name == "truth"));
  }
}

}  // namespace

TEST_CASE("every model gives 70 finite frames in 10 s at 7 Hz") {
  for (const SensorType& type : sensor_types()) {
    for (const auto& entry : record(rig_for(type, "rate: 7 Hz"), 10)) {
      INFO(type.name << " " << entry.first);
      CHECK(entry.second.samples() == 70);
      CHECK(std::ranges::all_of(entry.second.values,
                                [](double value) { return std::isfinite(value); }));
    }
  }
}

TEST_CASE("every model is deterministic on the CPU") { check_determinism({}); }

TEST_CASE("every model is deterministic on the GPU", "[gpu]") {
  if (const auto gpu = gpu_or_skip()) check_determinism(*gpu);
}

TEST_CASE("every model gives the same values on the GPU as on the CPU", "[gpu]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  for (const SensorType& type : sensor_types()) {
    const std::string rig = rig_for(type, "rate: 200, count: 300, block: 4");
    const Traces on_gpu = run(rig, *gpu);
    for (const auto& entry : run(rig, {})) {
      const std::vector<double>& expected = entry.second.values;
      const std::vector<double>& actual = on_gpu.at(entry.first).values;
      REQUIRE(actual.size() == expected.size());
      const auto range = std::ranges::minmax(expected);
      // The promised tolerance: 10^-5 of the range that the values cover, plus their last bit.
      const double tolerance =
          1e-5 * (range.max - range.min) + entry.second.last_bit * std::max(range.max, -range.min);
      std::size_t outside = 0;
      for (std::size_t i = 0; i < expected.size(); ++i)
        outside += std::abs(actual[i] - expected[i]) <= tolerance ? 0 : 1;
      INFO(type.name << " " << entry.first);
      CHECK(outside == 0);
    }
  }
}

}  // namespace hilsense::test

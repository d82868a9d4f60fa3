#include <algorithm>

#include <fmt/core.h>

#include "sim/base/embedded.h"
#include "sim/base/text/strings.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/frames.h"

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
world:
  origin: {{latitude: 47, longitude: 8.5, altitude: 488}}
  wind: {{velocity: [3, -2, 0], turbulence: 1, scale: 10}}
  lamps: [{{position: [0, 0, 2], brightness: 4, platform: table}}]
  scene:
    - {{box: [21, 17, 9], position: [1, 1, 2], rpy: [0, 0, 10 deg]}}
    - {{cylinder: {{radius: 1, height: 3}}, position: [6, 0, 0], platform: table, colour: [1, 0.5, 0],
       roughness: 0.4}}
variables:
  rotors: {{unit: rad/s, count: 2, rate: none, points: [[0, [100, 90]], [2, [300, 320]]]}}
platforms:
  table: {{count: 2, spread: {{distance: 1}}, trajectory: {{turntable: {{rate: 2}}}}}}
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

/// The ray models, or all the others.
std::vector<SensorType> types(bool with_records) {
  std::vector<SensorType> chosen = sensor_types();
  for (const char* name : {"mean_imu", "sampled_camera"})  // models of their own, though not types
    chosen.emplace_back().name = name;
  std::erase_if(chosen, [&](const SensorType& type) {
    return plan_of(rig_for(type, "rate: 1")).sensors[0].program.rays.exists() != with_records;
  });
  return chosen;
}

/// The records of each frame of one topic.
std::vector<std::string> records_of(const std::string& rig, const std::string& name,
                                    const Backend& backend, std::int64_t duration_ns = second) {
  const Plan plan = plan_of(rig);
  std::vector<std::string> frames;
  simulate(plan, all_sensors(plan), backend, duration_ns, [&](const RawFrame& frame) {
    if (frame.sensor.name == name)
      frames.emplace_back(reinterpret_cast<const char*>(frame.records().data()),
                          frame.records().size());
  });
  return frames;
}

void check_ray_determinism(const Backend& backend) {
  for (const SensorType& type : types(true)) {
    INFO(type.name);
    const std::vector<std::string> expected = records_of(rig_for(type, "rate: 20"), "s", backend);
    Backend threaded = backend;
    threaded.threads = 5;
    const std::string crowded = rig_for(type, "rate: 20, count: 3", "a: {type: imu, rate: 99999}");
    CHECK((expected == records_of(crowded, "s/0", threaded)));
    CHECK((expected != records_of(crowded, "s/1", backend)));
    CHECK((expected != records_of(rig_for(type, "rate: 20", "", 6), "s", backend)));
  }
}

/// Bytes within one, or else 32-bit words that are equal or are floats within 10^-3.
bool is_alike(const std::string& a, const std::string& b, std::size_t at, std::size_t size) {
  if (size % 4 != 0) {
    return std::equal(&a[at], &a[at] + size, &b[at],
                      [](unsigned char x, unsigned char y) { return std::abs(x - y) <= 1; });
  }
  for (std::size_t i = at; i < at + size; i += 4) {
    if (a.compare(i, 4, b, i, 4) != 0 &&
        !(std::abs(number_at<float>(a, i) - number_at<float>(b, i)) < 1e-3))
      return false;
  }
  return true;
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

/// A sample of it takes too long for the rates of the others.
std::string satellite_rig(const std::string& settings, int seed = 5) {
  SensorType type;
  type.name = "satellite_gnss";
  return rig_for(type, "rate: 10, " + settings, "", seed);
}

void check_determinism(const Backend& backend) {
  check_ray_determinism(backend);
  const Traces few = run(satellite_rig("count: 3"), backend);
  CHECK(is_identical(few, run(satellite_rig("count: 3, block: 4"), backend)));
  CHECK(is_identical(few, run(satellite_rig("count: 3"), backend)));
  CHECK_FALSE(is_identical(few, run(satellite_rig("count: 3", 6), backend)));
  for (const SensorType& type : types(false)) {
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
    const Traces split = run(rig_for(type, plain + ", publish: ['ipc://@a', 'ipc://@b']"), backend);
    for (const auto& [name, trace] : expected) {
      CHECK((split.at("s/1" + name.substr(1)).over_time(0, 4) == trace.over_time(0, 39)));
    }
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
  for (const SensorType& type : types(true))
    CHECK(records_of(rig_for(type, "rate: 7 Hz"), "s", {}, 10 * second).size() == 70);
  for (const SensorType& type : types(false)) {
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

TEST_CASE("every model gives the same values on the GPU as on the CPU", "[gpu][sanitize]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  std::map<std::string, std::string> rigs{{"satellite_gnss", satellite_rig("count: 40, block: 4")}};
  for (const SensorType& type : types(false))
    rigs[type.name] = rig_for(type, "rate: 200, count: 300, block: 4");
  for (const auto& named : rigs) {
    const std::string& rig = named.second;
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
      INFO(named.first << " " << entry.first);
      CHECK(outside == 0);
    }
  }
}

// A ray that grazes an edge may fall on either side of it, which can also change a frame's size.
TEST_CASE("every ray model gives the same records on the GPU as on the CPU", "[gpu][sanitize]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  for (const SensorType& type : types(true)) {
    const std::string rig = rig_for(type, "rate: 100");
    const std::size_t size = plan_of(rig).sensors[0].program.rays.layout.record_bytes;
    const std::vector<std::string> expected = records_of(rig, "s", {});
    const std::vector<std::string> found = records_of(rig, "s", *gpu);
    std::size_t resized = 0;
    std::size_t records = 0;
    std::size_t unlike = 0;
    for (std::size_t frame = 0; frame < expected.size(); ++frame) {
      const bool is_resized = expected[frame].size() != found.at(frame).size();
      resized += is_resized ? 1 : 0;
      for (std::size_t at = 0; !is_resized && at < expected[frame].size(); at += size, ++records)
        unlike += is_alike(expected[frame], found[frame], at, size) ? 0 : 1;
    }
    INFO(type.name << ": " << records << " records");
    CHECK(resized <= 5);
    CHECK(records > 1000);
    CHECK(unlike <= records / 1000);
  }
}

}  // namespace hilsense::test

#include "sim/base/embedded.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/frames.h"

namespace hilsense {
std::span<const EmbeddedFile> embedded_fault_rigs();
}

namespace hilsense::test {
namespace {

/// Each sensor's numbers, in the order of its frames.
using BySensor = std::map<std::string, std::vector<double>>;

BySensor numbers_of(const Plan& plan, const Backend& backend) {
  BySensor numbers;
  simulate(plan, all_sensors(plan), backend, 2 * second, [&](const RawFrame& frame) {
    std::vector<double>& own = numbers[frame.sensor.name];
    const auto append = [&](auto values) { own.insert(own.end(), values.begin(), values.end()); };
    const auto append_as = [&]<class Number>(Number /*type*/) {
      append(std::span(reinterpret_cast<const Number*>(frame.records().data()),
                       frame.records().size() / sizeof(Number)));
    };
    const std::uint32_t record_bytes = frame.sensor.program.rays.layout.record_bytes;
    if (record_bytes == 0) {
      for (const ArrayLayout& array : frame.sensor.arrays) frame.visit(array, append);
    } else if (record_bytes % sizeof(float) == 0) {
      append_as(float{});
    } else if (record_bytes == sizeof(std::uint16_t)) {
      append_as(std::uint16_t{});
    } else {
      append_as(std::uint8_t{});
    }
  });
  return numbers;
}

}  // namespace

TEST_CASE("every value fault does the same on the GPU as on the CPU", "[gpu][sanitize]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  const Plan plan = plan_of(std::string(embedded_fault_rigs()[0].content));
  const BySensor on_gpu = numbers_of(plan, *gpu);
  // Whole numbers may round the other way, and an IMU's by one step of its converter.
  const std::map<std::string, double> margins{
      {"imu", 0.02}, {"wheel", 1}, {"ranges", 1}, {"colour", 1}, {"gnss", 1e-4}};
  for (const auto& [name, expected] : numbers_of(plan, {})) {
    INFO(name);
    const std::vector<double>& found = on_gpu.at(name);
    REQUIRE(found.size() == expected.size());
    const double margin = margins.contains(name) ? margins.at(name) : 1e-3;
    std::size_t unlike = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const bool is_alike = found[i] == expected[i] || std::abs(found[i] - expected[i]) <= margin ||
                            (std::isnan(found[i]) && std::isnan(expected[i]));
      unlike += is_alike ? 0 : 1;
    }
    CHECK(unlike <= found.size() / 2000);  // as a ray may graze an edge
  }
}

TEST_CASE("a noise fault draws the numbers that its address gives") {
  const Traces traces = record(R"(
seed: 9
sensors: {s: {type: analog, rate: 100, count: 41, block: 5}}
faults: [{sensor: s, kind: noise, deviation: 2, instances: [3-39], from: 0.13}])",
                               1);
  const Trace& values = traces.at("s.values");
  const std::uint64_t key = sensor_noise_key(9, "s=noise=noise=0");
  for (std::uint32_t sample = 0; sample < 100; ++sample) {
    for (std::uint32_t instance = 0; instance < 41; ++instance) {
      const float normal =
          normals_from(philox({sample, 0, 0, 0}, instance_noise_key(key, instance)))[0];
      const bool is_hit = sample >= 13 && instance >= 3 && instance <= 39;
      REQUIRE_THAT(values.at(sample, 0, instance), near(is_hit ? 2 * normal : 0, 1e-5));
    }
  }
}

}  // namespace hilsense::test

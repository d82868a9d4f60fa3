#include "tests/support/catch.h"
#include "tests/support/frames.h"

namespace hilsense::test {
namespace {

/// Two metres above a floor.
Traces flow_over_floor(const std::string& platform, const std::string& more = "") {
  return record(Stage{"{box: [500, 500, 2], position: [0, 0, -3]}",
                      "type: optical_flow, rate: 50, " + more, platform}
                    .yaml(),
                1);
}

}  // namespace

TEST_CASE("optical flow is speed over height") {
  const Traces traces = flow_over_floor("trajectory: {line: {velocity: [3, 1, 0]}}");
  CHECK(traces.at("s.flow").at(20, 0) == Approx(0.5));
  CHECK(traces.at("s.flow").at(20, 1) == Approx(-1.5));
  CHECK(traces.at("s.quality").at(20) == 1);
}

TEST_CASE("optical flow reads a turn as a gyro does") {
  // Rolled a quarter turn, the turntable's axis is the sensor's y, and it looks at the walls.
  const Traces traces =
      record(Stage{"{box: [9, 9, 9]}", "type: optical_flow, rate: 50, mount: {rpy: [90 deg, 0, 0]}",
                   "trajectory: {turntable: {rate: 0.7}}"}
                 .yaml(),
             1);
  CHECK(traces.at("s.flow").at(20, 0) == Approx(0).margin(1e-6));
  CHECK(traces.at("s.flow").at(20, 1) == Approx(0.7));
}

TEST_CASE("optical flow adds up to the angle that a climb gives") {
  const Trace flow = flow_over_floor("trajectory: {line: {velocity: [3, 0, 2]}}").at("s.flow");
  double angle = 0;
  for (std::size_t k = 1; k < flow.samples(); ++k) angle += flow.at(k, 1) / 50;
  // The integral of 3 / (2 + 2 t) over 0.98 s.
  CHECK(angle == Approx(-1.5 * std::log(1.98)).epsilon(1e-4));
}

TEST_CASE("optical flow has no quality out of range or above its rate") {
  const std::string limit = GENERATE("max_range: 1.9", "min_range: 2.1", "max_rate: 1.4");
  const Traces traces =
      flow_over_floor("trajectory: {line: {velocity: [3, 0, 0]}}", "noise: 0.1, " + limit);
  CHECK(traces.at("s.quality").at(20) == 0);
  CHECK(traces.at("s.flow").at(20, 1) == 0);
}

}  // namespace hilsense::test

#include "tests/support/catch.h"
#include "tests/support/frames.h"
#include "tests/support/statistics.h"

namespace hilsense::test {

namespace {

Trace ranges(const Stage& stage, double duration_s = 0.01) {
  return record(stage.yaml(), duration_s).at("s.range");
}

}  // namespace

TEST_CASE("a single beam follows a target that moves") {
  const Trace trace = ranges({"{box: [2, 2, 2], position: [11, 0, 0], platform: other}",
                              "type: range, rate: 10, block: 5, max_range: 12.5", "",
                              "trajectory: {line: {velocity: [3, 0, 0]}}"},
                             1);
  CHECK(worst_of(9, [&](std::size_t k) {
          return trace.at(k) - (10 + 0.3 * static_cast<double>(k));
        }) < 1e-5);
  CHECK(std::isinf(trace.at(9)));
}

TEST_CASE("a cone gives the nearest surface within it") {
  const std::string floor = "{ground: 100, position: [0, 0, -1]}";
  CHECK_THAT(ranges({floor, "type: range, rate: 1, fov: 60 deg"}).at(0), near(2, 1e-5));
  CHECK(std::isinf(ranges({floor, "type: range, rate: 1"}).at(0)));
}

TEST_CASE("a range finder has the error chain") {
  const Trace trace = ranges({"{box: [2, 2, 2], position: [11, 0, 0]}",
                              "type: range, rate: 1, count: 10000, noise: 2 cm, scale_error: 1 %"});
  CHECK_THAT(mean(trace.values), near(10.1, 1e-3));
  CHECK_THAT(deviation(trace.values), within_share(0.02, 0.03));
}

}  // namespace hilsense::test

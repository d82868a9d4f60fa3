#include "tests/support/catch.h"
#include "tests/support/simulate.h"
#include "tests/support/statistics.h"

namespace hilsense::test {

namespace {

Trace counts(const std::string& trajectory, const std::string& settings) {
  return record("platforms: {p: {trajectory: " + trajectory +
                    "}}\nsensors: {s: {type: encoder, platform: p, wheel_radius: 0.1 m, "
                    "counts_per_turn: 1024, " +
                    settings + "}}",
                10.0001)
      .at("s.counts");
}

constexpr const char* forward = "{line: {velocity: [10, 0, 0]}}";
constexpr double counts_per_metre = 1024 / (two_pi * 0.1);

}  // namespace

TEST_CASE("100 m are 162974 counts at any rate") {
  const std::string rate = GENERATE("rate: 0.1", "rate: 7", "rate: 100", "rate: 10 kHz");
  CHECK(counts(forward, rate).values.back() == 162'974);
  CHECK(counts(forward, rate + ", counter_bits: 16").values.back() == 31'902);
  CHECK(counts("{line: {velocity: [-10, 0, 0]}}", rate).values.back() == -162'975);
}

TEST_CASE("a slow encoder counts what a fast one does on a winding path") {
  // Gerono's lemniscate is 6.09722 times as long as its reach.
  for (const char* rate : {"rate: 0.1", "rate: 1 kHz"}) {
    CHECK_THAT(counts("{figure_eight: {length: 20, period: 10}}", rate).values.back(),
               near(60.9722 * counts_per_metre, 1));
  }
}

TEST_CASE("the inner wheel of a turn rolls less") {
  const std::string circle = "{circle: {radius: 10, speed: 5}}";
  CHECK(counts(circle, "rate: 10, mount: {position: [1, 2, 0]}").values.back() ==
        std::floor(40 * counts_per_metre));
  CHECK(counts(circle, "rate: 10, mount: {rpy: [0, 0, 90 deg]}").values ==
        std::vector<double>(101, 0));
}

TEST_CASE("radius error and slip change the count") {
  CHECK(counts(forward, "rate: 10, radius_error: 25 %, slip: 10 %").values.back() ==
        std::floor(88 * counts_per_metre));
  const Trace slipping = counts(forward, "rate: 5, count: 10000, slip_noise: 0.02");
  CHECK_THAT(deviation(slipping.over_instances(50)),
             within_share(0.02 * std::sqrt(100) * counts_per_metre, 0.03));
}

}  // namespace hilsense::test

#include "models/core/sample_clock.h"

#include <random>

#include "tests/support/catch.h"
#include "tests/support/simulate.h"

namespace hilsense::test {

TEST_CASE("ten seconds hold exactly the frames that the rate gives") {
  const Traces traces = record(R"(
sensors:
  a: {type: imu, rate: 30 Hz}
  b: {type: imu, rate: 400}
  c: {type: imu, rate: 5.5 Hz}
  d: {type: imu, rate: 30000/1001}
)",
                               10);
  CHECK(traces.at("a.accel").samples() == 300);
  CHECK(traces.at("b.accel").samples() == 4000);
  CHECK(traces.at("c.accel").samples() == 55);
  CHECK(traces.at("d.accel").samples() == 300);
}

TEST_CASE("rounding never accumulates in sample times") {
  CHECK(SampleClock({30, 1}, 0).time_ns(108'000) == 3600 * second);
  CHECK(SampleClock({30, 1}, 5).time_ns(1) == 33'333'338);
  CHECK(SampleClock({30000, 1001}, 0).time_ns(30000LL * 86400) == 1001LL * 86400 * second);
}

TEST_CASE("sample times and counts follow the formula for any rate") {
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    const Rate rate{static_cast<std::int64_t>(1000 + random() % 999'999'000),
                    static_cast<std::int64_t>(1 + random() % 1000)};
    const auto sample = static_cast<std::int64_t>(random() % 1'000'000) * rate.samples / 1000;
    const SampleClock clock(rate, 17);
    const auto expected = static_cast<std::int64_t>(17 + __int128_t{sample} * second *
                                                             rate.per_seconds / rate.samples);
    REQUIRE(clock.time_ns(sample) == expected);
    REQUIRE(clock.samples_before(expected) == sample);
    REQUIRE(clock.samples_before(expected + 1) == sample + 1);
  }
}

}  // namespace hilsense::test

#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/simulate.h"
#include "tests/support/statistics.h"

namespace hilsense::test {
namespace {

/// On a platform that flies east.
Trace pitot_at(double speed, const std::string& world, const std::string& more = "",
               double duration_s = 0.1, int seed = 0) {
  return record(fmt::format("seed: {}\nworld: {{{}}}\n"
                            "platforms: {{p: {{trajectory: {{line: {{velocity: [{}, 0, 0]}}}}}}}}\n"
                            "sensors: {{s: {{type: airspeed, rate: 10, platform: p, {}}}}}",
                            seed, world, speed, more),
                duration_s)
      .at("s.differential_pressure");
}

}  // namespace

TEST_CASE("a pitot tube reads the dynamic pressure of the air along its axis") {
  CHECK(pitot_at(10, "").at(0) == Approx(0.5 * 1.225 * 10 * 10).epsilon(3e-4));
  // The standard atmosphere has 0.9093 kg/m^3 at 3,000 m.
  CHECK(pitot_at(10, "origin: {altitude: 3000}").at(0) ==
        Approx(0.5 * 0.9093 * 10 * 10).epsilon(5e-4));
  CHECK(pitot_at(10, "wind: {velocity: [-5, 7, 1]}").at(0) ==
        Approx(0.5 * 1.225 * 15 * 15).epsilon(6e-4));
  CHECK(pitot_at(0, "wind: {velocity: [4, 0, 0]}").at(0) ==
        Approx(-0.5 * 1.225 * 4 * 4).epsilon(1e-4));
  CHECK(pitot_at(10, "", "mount: {rpy: [0, 0, 60 deg]}").at(0) ==
        Approx(0.5 * 1.225 * 5 * 5).epsilon(1e-4));
}

TEST_CASE("a pitot tube follows the tables of compressible flow") {
  // Total over static pressure, from NACA Report 1135.
  const auto [mach, ratio] =
      GENERATE(std::pair(0.5, 1 / 0.8430), std::pair(1.0, 1 / 0.5283), std::pair(2.0, 1 / 0.1773));
  CHECK(1 + pitot_at(mach * 340.294, "").at(0) / 101325 == Approx(ratio).epsilon(3e-4));
}

TEST_CASE("turbulence has its deviation, and Dryden's correlation along a line") {
  constexpr int seeds = 20;
  constexpr std::size_t samples_in_scale = 10;  // 30 m at 30 m/s
  double variance = 0;
  double alike = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    // Level flight would leave the curved Earth, so the wind does the moving.
    std::vector<double> speeds =
        pitot_at(0, "wind: {velocity: [-30, 0, 0], turbulence: [0.5, 0.3, 0.2], scale: 30 m}", "",
                 600, seed)
            .values;
    for (double& speed : speeds) speed = std::sqrt(2 * speed / 1.225);
    const Numbers all = speeds;
    CHECK(mean(all) == Approx(30).epsilon(0.01));
    variance += covariance(all, all) / seeds;
    alike += correlation(all.first(all.size() - samples_in_scale), all.subspan(samples_in_scale)) /
             seeds;
  }
  CHECK(std::sqrt(variance) == Approx(0.5).epsilon(0.03));
  CHECK(alike == Approx(std::exp(-1)).margin(0.05));
}

TEST_CASE("two pitot tubes in one place meet the same gusts, also in a calm") {
  const Traces traces = record(
      "world: {wind: {turbulence: 2}}\n"
      "sensors: {a: {type: airspeed, rate: 10}, b: {type: airspeed, rate: 10}}",
      100);
  CHECK(traces.at("a.differential_pressure").values == traces.at("b.differential_pressure").values);
  CHECK(deviation(traces.at("a.differential_pressure").values) > 0.3);
}

}  // namespace hilsense::test

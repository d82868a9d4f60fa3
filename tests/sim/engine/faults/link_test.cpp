// A sensor's clock and its link.
#include <numeric>

#include "sim/engine/faults/fault_stage.h"
#include "tests/support/catch.h"
#include "tests/support/simulate.h"
#include "tests/support/statistics.h"

namespace hilsense::test {

namespace {

constexpr std::int64_t link_frames = 100'000;

std::vector<FaultDecision> decisions(const std::string& settings) {
  const Plan plan = plan_of("sensors: {s: {type: imu, rate: 1 kHz, " + settings + "}}");
  FaultStage stage(plan.sensors[0]);
  std::vector<FaultDecision> all(link_frames);
  for (std::int64_t i = 0; i < link_frames; ++i) all[i] = stage.decide(i);
  return all;
}

std::vector<double> stamp_errors(const std::string& clock) {
  std::vector<double> errors;
  for (const FaultDecision& frame : decisions("clock: {" + clock + "}"))
    errors.push_back(seconds(frame.header.stamp_ns - frame.header.time_ns));
  return errors;
}

double share_of(const std::vector<FaultDecision>& all, bool FaultDecision::*flag) {
  return static_cast<double>(std::ranges::count(all, true, flag)) / link_frames;
}

TEST_CASE("a clock with 50 ppm of drift is 180 ms ahead after an hour") {
  const Plan plan = plan_of("sensors: {s: {type: imu, rate: 1, clock: {drift: 50 ppm}}}");
  CHECK(plan.sensors[0].stamp_ns(3600 * second) == 3600 * second + 180 * millisecond);
}

TEST_CASE("stamp jitter is white and wander is smooth") {
  const auto steps_of = [](std::vector<double> errors) {
    std::adjacent_difference(errors.begin(), errors.end(), errors.begin());
    return std::vector(errors.begin() + 1, errors.end());
  };
  const std::vector<double> jitter = stamp_errors("jitter: 10 us");
  CHECK_THAT(deviation(jitter), within_share(10e-6, 0.01));
  CHECK_THAT(deviation(steps_of(jitter)), within_share(std::sqrt(2) * 10e-6, 0.01));
  const std::vector<double> wander = stamp_errors("wander: 1 ms, wander_time: 0.1 s");
  CHECK_THAT(deviation(wander), within_share(1e-3, 0.08));
  CHECK(deviation(steps_of(wander)) < 30e-6);
}

TEST_CASE("stamps are rounded down to the resolution on both sides of zero") {
  const std::vector<FaultDecision> all = decisions("clock: {offset: -3 ms, resolution: 2.5 ms}");
  for (std::size_t i = 0; const std::int64_t steps : {-2, -1, -1, 0, 0, 0, 1, 1, 2})
    CHECK(all[i++].header.stamp_ns == steps * 2500 * microsecond);
}

TEST_CASE("a link delays by its latency and jitter and keeps the order") {
  std::vector<double> delays;
  for (const FaultDecision& frame : decisions("link: {latency: 5 ms, jitter: 100 us}"))
    delays.push_back(seconds(frame.header.delay_ns));
  CHECK_THAT(mean(delays), within_share(5e-3, 1e-3));
  CHECK_THAT(deviation(delays), within_share(100e-6, 0.01));
  const std::vector<FaultDecision> rough = decisions("link: {jitter: 20 ms}");
  CHECK(std::ranges::is_sorted(rough, {}, &FaultDecision::due_ns));
  CHECK(std::ranges::none_of(rough,
                             [](const FaultDecision& frame) { return frame.header.delay_ns < 0; }));
}

TEST_CASE("a link loses and duplicates its share") {
  const std::vector<FaultDecision> all = decisions("link: {loss: 10%, duplicate: 5%}");
  CHECK_THAT(share_of(all, &FaultDecision::is_removed), near(0.1, 0.004));
  CHECK_THAT(share_of(all, &FaultDecision::is_duplicated), near(0.05, 0.003));
}

TEST_CASE("bursts have their mean length and Gilbert's share of the time") {
  const std::vector<FaultDecision> all = decisions("link: {burst: {probability: 0.02, length: 8}}");
  double bursts = 0;
  for (std::int64_t i = 1; i < link_frames; ++i)
    bursts += all[i].is_removed && !all[i - 1].is_removed ? 1 : 0;
  const double share = share_of(all, &FaultDecision::is_removed);
  CHECK_THAT(share * link_frames / bursts, within_share(8, 0.08));
  CHECK_THAT(share, within_share(0.02 / (0.02 + 1.0 / 8), 0.1));
}

TEST_CASE("a reordered frame comes just after the next") {
  const std::vector<FaultDecision> all =
      decisions("link: {reorder: 0.01, latency: 1 ms, jitter: 50 us}");
  int overtaken = 0;
  for (std::int64_t i = 0; i + 2 < link_frames; ++i) {
    overtaken += all[i].due_ns > all[i + 1].due_ns ? 1 : 0;
    REQUIRE(all[i].due_ns < all[i + 2].due_ns);
  }
  CHECK_THAT(overtaken, near(990, 100));
}

}  // namespace

}  // namespace hilsense::test

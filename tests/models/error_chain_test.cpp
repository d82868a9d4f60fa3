#include "models/core/error_chain.h"

#include "tests/support/catch.h"
#include "tests/support/simulate.h"
#include "tests/support/statistics.h"

namespace hilsense::test {

namespace {

Trace channel(const std::string& settings, double duration_s) {
  return record("sensors: {s: {type: analog, " + settings + "}}", duration_s).at("s.values");
}

}  // namespace

TEST_CASE("a noise density gives the same Allan deviation at any rate") {
  const Trace slow = channel("rate: 100, block: 100, noise_density: 1e-3", 10'000);
  const Trace fast = channel("rate: 400, block: 400, noise_density: 1e-3", 10'000);
  CHECK_THAT(deviation(slow.values), within_share(0.010, 0.005));
  CHECK_THAT(deviation(fast.values), within_share(0.020, 0.005));
  CHECK_THAT(allan_deviation(slow.values, 100), within_share(1e-3, 0.03));
  CHECK_THAT(allan_deviation(fast.values, 400), within_share(1e-3, 0.03));
}

TEST_CASE("a random walk spreads with the root of time from its turn-on bias") {
  const Trace trace =
      channel("rate: 10, count: 10000, bias: 5, turn_on_bias: 3, random_walk: 2", 4.05);
  CHECK_THAT(mean(trace.over_instances(0)), near(5, 0.12));
  CHECK_THAT(deviation(trace.over_instances(0)), within_share(3, 0.03));
  CHECK_THAT(deviation(trace.over_instances(40)),
             within_share(std::hypot(3, 2 * std::sqrt(4)), 0.03));
}

TEST_CASE("a Gauss-Markov bias is stationary from the start at any rate") {
  const std::size_t rate = GENERATE(1, 50);
  const Trace trace = channel(
      "rate: " + std::to_string(rate) + ", count: 10000, markov_bias: 0.5, correlation_time: 2 s",
      2.01);
  CHECK_THAT(deviation(trace.over_instances(0)), within_share(0.5, 0.03));
  CHECK_THAT(deviation(trace.over_instances(2 * rate)), within_share(0.5, 0.03));
  CHECK_THAT(correlation(trace.over_instances(0), trace.over_instances(2 * rate)),
             near(std::exp(-1), 0.035));
}

TEST_CASE("a correlation time of an hour survives a rate of 8 kHz") {
  const GaussMarkov process = GaussMarkov::sampled(1, 3600, 8000);
  CHECK_THAT(std::pow(process.next(1, 0), 3600 * 8000), within_share(std::exp(-1), 1e-6));
}

TEST_CASE("scale and bias follow the temperature") {
  const std::string terms =
      "rate: 1, signal: {constant: 2}, scale_error: 1 %, bias_per_kelvin: 0.01, scale_per_kelvin: "
      "1e-3, ";
  CHECK_THAT(channel(terms + "temperature: 35 degC", 1).at(0), near(2 * 1.02 + 0.1, 1e-6));
  const Trace warming =
      channel(terms + "temperature: {start: 25 degC, end: 45 degC, time_constant: 10 s}", 11);
  CHECK_THAT(warming.at(0), near(2.02, 1e-6));
  CHECK_THAT(warming.at(10), near(2.02 + 0.012 * 20 * (1 - std::exp(-1)), 1e-6));
}

TEST_CASE("at its bandwidth a tone is 3 dB down and 45 degrees behind") {
  const Trace trace =
      channel("rate: 10 kHz, bandwidth: 100 Hz, signal: {sine: {frequency: 100, amplitude: 1}}", 2);
  const auto tone = fourier_amplitude(Numbers(trace.values).subspan(10'000), 100);
  CHECK_THAT(std::abs(tone), within_share(std::sqrt(0.5), 1e-3));
  CHECK_THAT(std::arg(tone) / radians_per_degree, near(-90 - 45, 0.1));
}

TEST_CASE("16 bits over 10 V step by 305.18 uV and clip at the ends") {
  const Trace trace = channel(
      "rate: 1000, adc: {bits: 16, range: 10}, signal: {sine: {frequency: 1, amplitude: 12}}", 1);
  constexpr double step = 20.0 / 65536;
  CHECK_THAT(step, near(305.18e-6, 0.005e-6));
  for (std::size_t i = 0; i < trace.samples(); ++i) {
    const double exact =
        std::clamp(12 * std::sin(two_pi * static_cast<double>(i) / 1000), -10.0, 10 - step);
    REQUIRE_THAT(trace.at(i), near(exact, 0.51 * step));
    REQUIRE_THAT(std::remainder(trace.at(i), step), near(0, 1e-6));
  }
}

}  // namespace hilsense::test

#include "tests/support/catch.h"
#include "tests/support/simulate.h"
#include "tests/support/statistics.h"

namespace hilsense::test {

namespace {

constexpr double g = 9.80665;

Traces imu_on(const std::string& trajectory, const std::string& settings,
              double duration_s = 0.01) {
  return record("world: {origin: {latitude: 30}}\nplatforms: {p: {trajectory: " + trajectory +
                    "}}\nsensors: {imu: {type: imu, rate: 1 kHz, platform: p, " + settings + "}}",
                duration_s);
}

void check_throughout(const Trace& trace, Vec3 expected, double margin = 2e-6) {
  double worst = 0;
  for (std::size_t i = 0; i < trace.samples(); ++i)
    worst = std::max(worst, distance(trace.vector(i), expected));
  CHECK(worst < margin);
}

}  // namespace

TEST_CASE("an IMU at rest reads gravity's reaction") {
  check_throughout(record("sensors: {imu: {type: imu, rate: 100}}", 1).at("imu.accel"), {0, 0, g});
  check_throughout(imu_on("still", "mount: {rpy: [90 deg, 0, 0]}").at("imu.accel"), {0, g, 0});
  check_throughout(imu_on("still", "mount: {rpy: [0, 90 deg, 0]}").at("imu.accel"), {-g, 0, 0});
}

TEST_CASE("an IMU cannot sense a constant velocity") {
  const Traces traces = imu_on("{line: {velocity: [10, -3, 1]}}", "", 1);
  check_throughout(traces.at("imu.accel"), {0, 0, g});
  check_throughout(traces.at("imu.gyro"), {0, 0, 0});
}

TEST_CASE("an IMU on a circle reads the turn from sample 0 on") {
  const Traces traces = imu_on("{circle: {radius: 10 m, speed: 5 m/s}}", "", 20);
  check_throughout(traces.at("imu.accel"), {0, 2.5, g});
  check_throughout(traces.at("imu.gyro"), {0, 0, 0.5});
}

TEST_CASE("a lever arm adds centripetal acceleration") {
  const std::string turntable = "{turntable: {rate: 2 rad/s}}";
  check_throughout(imu_on(turntable, "mount: {position: [0.5, 0, 0]}", 5).at("imu.accel"),
                   {-2, 0, g});
  check_throughout(
      imu_on(turntable, "mount: {position: [0.5, 0, 0], rpy: [0, 0, 90 deg]}").at("imu.accel"),
      {0, 2, g});
}

TEST_CASE("a leaning axis and g-sensitivity pick up gravity") {
  const Traces traces =
      imu_on("still", "accel: {misalignment: {xz: 1 deg}}, gyro: {g_sensitivity: 0.1 deg/s/g}");
  check_throughout(traces.at("imu.accel"), {g * std::sin(radians_per_degree), 0, g});
  check_throughout(traces.at("imu.gyro"), {0, 0, 0.1 * radians_per_degree}, 1e-9);
}

TEST_CASE("the Earth turns a gyro and deflects a moving accelerometer") {
  constexpr double rate = two_pi / 86164.0905;  // a sidereal day
  const Traces traces = imu_on("{line: {velocity: [0, 100, 0]}}", "earth_rotation: true");
  check_throughout(traces.at("imu.gyro"), {0, rate * std::sqrt(3) / 2, rate / 2}, 1e-10);
  // Going north, it must be pushed west to hold its course.
  check_throughout(traces.at("imu.accel"), {-2 * rate * 0.5 * 100, 0, g});
}

TEST_CASE("vibration adds its tones and its broadband noise") {
  const Traces traces = imu_on(
      "still",
      "vibration: {tones: [{frequency: 50, accel: [3, 0, 0]}], gyro_density: [0, 0.01, 0]}", 100);
  CHECK_THAT(std::abs(fourier_amplitude(traces.at("imu.accel").over_time(0), 50 * 100)),
             near(3, 1e-4));
  CHECK_THAT(deviation(traces.at("imu.gyro").over_time(1)),
             within_share(0.01 * std::sqrt(1000), 0.01));
  CHECK(deviation(traces.at("imu.gyro").over_time(0)) == 0);
}

TEST_CASE("an IMU's axes have their own noise and saturate") {
  const Traces traces = imu_on(
      "still", "accel: {noise_density: 1e-3, range: 0.5 g}, gyro: {noise_density: [1e-3, 2e-3, 0]}",
      100);
  const Trace& gyro = traces.at("imu.gyro");
  CHECK_THAT(deviation(gyro.over_time(1)), within_share(2e-3 * std::sqrt(1000), 0.01));
  CHECK(std::abs(correlation(gyro.over_time(0), gyro.over_time(1))) < 0.015);
  CHECK(std::abs(correlation(gyro.over_time(0), traces.at("imu.accel").over_time(0))) < 0.015);
  CHECK_THAT(mean(traces.at("imu.accel").over_time(2)), near(g / 2, 1e-6));
}

TEST_CASE("orientation is published as x y z w") {
  const Trace turning =
      imu_on("{turntable: {rate: 60 deg/s}}", "orientation: true", 1.001).at("imu.orientation");
  CHECK(distance(turning.vector(1000), {0, 0, 0.5}) < 1e-7);
  CHECK_THAT(turning.at(1000, 3), near(std::sqrt(3) / 2, 1e-7));
}

TEST_CASE("the mean of a vibration has the gain and the delay of a moving average") {
  // The tone of a rotor at twice the speed for which its amplitude is given is four times as large.
  const std::string tone = GENERATE("frequency: 30, accel: [4, 0, 0]",
                                    "shaft: rotor, order: 2, at_speed: 450 rpm, accel: [1, 0, 0]");
  const Trace accel =
      record(
          "variables: {rotor: {unit: rpm, points: [[0, 900]]}}\n"
          "sensors: {s: {type: imu, rate: 100, sampling: mean, vibration: {tones: [{" +
              tone + "}]}}}",
          1)
          .at("s.accel");
  for (std::size_t k = 1; k < accel.samples(); ++k) {
    const auto integral = [](double time_s) { return -4 * std::cos(60 * pi * time_s) / (60 * pi); };
    const double time_s = 0.01 * static_cast<double>(k);
    CHECK(accel.at(k) == Approx((integral(time_s) - integral(time_s - 0.01)) / 0.01).margin(1e-5));
  }
}

TEST_CASE("each rotor shakes an IMU at its own speed, through the filter") {
  const std::vector<double> accel =
      record(
          "variables: {rotors: {unit: Hz, count: 3, points: [[0, [40, 80, 0]]]}}\n"
          "sensors: {s: {type: imu, rate: 1000, accel: {bandwidth: 80 Hz}, vibration: {tones: [\n"
          "  {shaft: rotors, at_speed: 2400 rpm, accel: [1, 0, 0]}]}}}",
          1)
          .at("s.accel")
          .over_time();
  CHECK(std::abs(fourier_amplitude(accel, 40)) == Approx(1 / std::sqrt(1.25)).epsilon(1e-4));
  CHECK(std::abs(fourier_amplitude(accel, 80)) == Approx(4 / std::sqrt(2)).epsilon(1e-4));
  CHECK(mean(accel) == Approx(0).margin(1e-5));
}

TEST_CASE("mean samples integrate to the true velocity and attitude") {
  const Traces traces = record(R"(
platforms:
  p:
    truth_rate: 20
    rpy: [20 deg, 10 deg, 0]
    trajectory: {figure_eight: {length: 8, period: 3 s}}
sensors: {s: {type: imu, rate: 20, sampling: mean, platform: p}})",
                               2);
  const Trace& orientation = traces.at("truth/p.orientation");
  const auto true_attitude = [&](std::size_t k) {
    return Rotation{orientation.vector(k), orientation.at(k, 3)};
  };
  Vec3 velocity = traces.at("truth/p.velocity").vector(0);
  Rotation attitude = true_attitude(0);
  for (std::size_t k = 1; k < orientation.samples(); ++k) {
    const Rotation half = Rotation::from_vector(0.025 * traces.at("s.gyro").vector(k));
    velocity += 0.05 * (attitude * half * traces.at("s.accel").vector(k) - Vec3{0, 0, 9.80665});
    attitude = attitude * half * half;
    CHECK(distance(velocity, traces.at("truth/p.velocity").vector(k)) < 1e-4);
    CHECK(norm((attitude.inverse() * true_attitude(k)).xyz) < 1e-6);
  }
}

TEST_CASE("a mean gyro follows a spin of several turns in each period") {
  const Traces traces = record(
      "platforms: {p: {trajectory: {turntable: {rate: 200}}}}\n"
      "sensors: {s: {type: imu, rate: 10, sampling: mean, platform: p}}",
      1);
  CHECK(distance(traces.at("s.gyro").vector(5), {0, 0, 200}) < 1e-4);
}

}  // namespace hilsense::test

#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/simulate.h"
#include "tests/support/statistics.h"

namespace hilsense::test {
namespace {

constexpr double iris_mass = 1.5;
constexpr double iris_thrust_constant = 5.84e-6;
constexpr double iris_weight = iris_mass * standard_gravity;

double iris_command(double thrust) {
  return (std::sqrt(thrust / iris_thrust_constant) - 100) / 1000;
}

struct Sortie {
  std::string motors;  // as `points`
  std::string plant{};
  std::string platform = "position: [0, 0, 1000]";
  std::string more{};

  std::string yaml() const {
    return fmt::format(
        "variables: {{a/motors: {{points: {}}}}}\nplatforms: {{p: {{{}}}}}\n"
        "plants: {{a: {{type: multirotor, platform: p, {}}}}}\n{}",
        motors, platform, plant, more);
  }
};

std::string steady(double command) { return fmt::format("[[0, {}]]", command); }

/// The truth comes at 100 Hz.
Vec3 truth_at(const Traces& traces, const std::string& array, double time_s) {
  return traces.at("truth/p." + array).vector(std::lround(100 * time_s));
}

}  // namespace

TEST_CASE("the default multirotor hovers where the Iris's figures say") {
  const Traces traces = record(Sortie{steady(iris_command(iris_weight / 4))}.yaml(), 2.01);
  CHECK(distance(truth_at(traces, "position", 2), {0, 0, 1000}) < 1e-6);
  CHECK(traces.at("variables/a/speeds.values").at(100) == Approx(793.5).margin(0.1));
}

TEST_CASE("a multirotor falls freely, and then at its terminal velocity") {
  CHECK(truth_at(record(Sortie{steady(0)}.yaml(), 2.01), "position", 2).z ==
        Approx(1000 - 2 * standard_gravity).epsilon(1e-12));
  // The standard atmosphere has 1.225 kg/m^3 at sea level, which it falls through.
  const Traces traces =
      record(Sortie{steady(0), "drag_area: 2, ground: -100", "position: [0, 0, 2]"}.yaml(), 1.01);
  const double terminal = std::sqrt(2 * iris_weight / (1.225 * 2));
  CHECK(truth_at(traces, "velocity", 1).z ==
        Approx(-terminal * std::tanh(standard_gravity / terminal)).epsilon(2e-4));
}

TEST_CASE("a rotor lags by one time constant upward and another downward") {
  const Trace speeds =
      record(Sortie{"[[0, 0.2], [0.1, 0.2], [0.1, 0.8], [1, 0.8], [1, 0]]"}.yaml(), 1.1)
          .at("variables/a/speeds.values");
  CHECK(speeds.at(12) == Approx(900 - 600 * std::exp(-0.02 / 0.0125)));
  CHECK(speeds.at(105) == Approx(900 * std::exp(-0.05 / 0.025)));
}

TEST_CASE("rotors turn the body by their arms and against their spin") {
  const auto spin_after = [](const std::string& commands) {
    return truth_at(record(Sortie{"[[0, " + commands + "]]", "rotor_drag: 0"}.yaml(), 0.02),
                    "angular_velocity", 0.01);
  };
  // The front right rotor alone, which turns counterclockwise.
  const double impulse = 0.01 * iris_thrust_constant * 200 * 200;
  CHECK(distance(spin_after("[0.1, 0, 0, 0]"),
                 impulse * Vec3{-0.22 / 0.029125, -0.13 / 0.029125, -0.06 / 0.055225}) < 2e-6);
  CHECK(spin_after("[0, 0, 0.1, 0.1]").z == Approx(2 * impulse * 0.06 / 0.055225).epsilon(1e-4));
}

TEST_CASE("a multirotor may have any rotors") {
  // Two that lean 45 degrees toward each other, and one that pushes forward.
  const Traces traces =
      record(Sortie{"[[0, [1, 1, 0.5]]]",
                    R"(mass: 1, max_thrust: 8, idle_speed: 0, torque_ratio: 0, rotor_drag: 0,
        rotors: [{position: [0, 1, 0], spin: cw, axis: [0, -1, 1]},
                 {position: [0, -1, 0], spin: ccw, axis: [0, 1, 1]},
                 {position: [-1, 0, 0], spin: cw, axis: [1, 0, 0]}])"}
                 .yaml(),
             1.01);
  CHECK(distance(truth_at(traces, "velocity", 1), {2, 0, 8 * std::sqrt(2) - standard_gravity}) <
        1e-9);
}

TEST_CASE("the wind carries a multirotor off through its rotors' drag") {
  const Traces traces =
      record(Sortie{steady(iris_command(iris_weight / 4)),
                    "rotors: [{position: [1, 0, 0], spin: cw}, {position: [-1, 0, 0], spin: cw}, "
                    "{position: [0, 1, 0], spin: ccw}, {position: [0, -1, 0], spin: ccw}]",
                    "position: [0, 0, 9]", "world: {wind: {velocity: [3, -4, 0]}}"}
                 .yaml(),
             2.01);
  const double per_s = 4 * 1.75e-4 * std::sqrt(iris_weight / 4 / iris_thrust_constant) / iris_mass;
  CHECK(distance(truth_at(traces, "velocity", 2), -std::expm1(-2 * per_s) * Vec3{3, -4, 0}) < 1e-6);
}

TEST_CASE("a multirotor rests on the ground until its thrust exceeds its weight") {
  const double share = GENERATE(0.0, 0.99, 1.01);
  const Traces traces =
      record(Sortie{steady(iris_command(share * iris_weight / 4)), "", "rpy: [0, 0, 30 deg]",
                    "sensors: {imu: {type: imu, rate: 250, platform: p}}"}
                 .yaml(),
             10.01);
  const double climb = std::max(share - 1, 0.0) * standard_gravity;
  CHECK(distance(truth_at(traces, "position", 10), {0, 0, 50 * climb}) < 1e-5);
  CHECK(distance(traces.at("imu.accel").vector(1000), {0, 0, standard_gravity + climb}) < 1e-5);
}

TEST_CASE("a multirotor that is dropped askew comes to rest on its feet") {
  const Traces traces = record(
      Sortie{steady(0), "", "position: [0, 0, 0.5], rpy: [25 deg, -15 deg, 0]"}.yaml(), 3.01);
  CHECK(std::ranges::min(traces.at("truth/p.position").over_time(2)) > -1e-9);
  CHECK(truth_at(traces, "position", 3).z == Approx(0).margin(1e-9));
  CHECK(norm(truth_at(traces, "velocity", 3)) + norm(truth_at(traces, "angular_velocity", 3)) <
        1e-8);
}

TEST_CASE("a multirotor slides on the ground against Coulomb friction") {
  const double push = GENERATE(2.0, 4.0);
  const Traces traces = record(
      Sortie{steady(1),
             fmt::format("friction: 0.2, max_thrust: {}, torque_ratio: 0, rotor_drag: 0, rotors: "
                         "[{{position: [0, 0, 0], spin: cw, axis: [1, 0, 0]}}]",
                         push),
             ""}
          .yaml(),
      1.01);
  CHECK(truth_at(traces, "velocity", 1).x ==
        Approx(std::max(push - 0.2 * iris_weight, 0.0) / iris_mass).margin(1e-6));
}

TEST_CASE("mean samples of a stiff landing add up to its change of velocity") {
  const double rate_hz = GENERATE(250, 333);
  const Traces traces = record(
      Sortie{steady(0), "", "position: [0, 0, 0.204]",  // it lands at 2 m/s
             fmt::format("sensors: {{imu: {{type: imu, rate: {}, platform: p, sampling: mean}}}}",
                         rate_hz)}
          .yaml(),
      1);
  double velocity = 0;
  double fastest = 0;
  for (std::size_t k = 1; k < traces.at("imu.accel").samples(); ++k) {
    velocity += (traces.at("imu.accel").at(k, 2) - standard_gravity) / rate_hz;
    fastest = std::min(fastest, velocity);
  }
  CHECK(fastest == Approx(-2).margin(0.05));
  CHECK(velocity == Approx(0).margin(1e-5));
}

TEST_CASE("a bad multirotor is refused with its cause") {
  const auto [plant, cause] = GENERATE(
      std::pair("inertia: [1, 1, -1]", "positive definite"),
      std::pair("inertia: [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]]", "symmetric"),
      std::pair("ground: 2000", "starts below the ground"),
      std::pair("rotors: []", "names no rotor"), std::pair("rotors: 6", "must list each one"),
      std::pair("rotors: [{position: [0, 0, 0]}]", "spin"),
      std::pair("max_speed: 50", "below 'max_speed'"), std::pair("speeds: a/motor", "did you mean"),
      std::pair("file: a.fmu", "file"));
  CHECK_THAT(error_of(Sortie{steady(0), plant}.yaml()), contains(cause));
  CHECK_THAT(error_of("plants: {a: {type: multirotor}}"), contains("platform"));
  CHECK_THAT(error_of("variables: {m: {count: 3}}\nplatforms: {p: {}}\n"
                      "plants: {a: {type: multirotor, platform: p, motors: m}}"),
             contains("has 3 element(s), and there are 4 rotors"));
}

TEST_CASE("an inertia that no body can have gets a warning") {
  // A thin plate is the limit.
  CHECK(plan_of(Sortie{steady(0), "inertia: [1, 1, 2]"}.yaml()).warnings.empty());
  const Plan plan = plan_of(Sortie{steady(0), "inertia: [1, 1, 2.2]"}.yaml());
  REQUIRE(plan.warnings.size() == 1);
  CHECK_THAT(plan.warnings[0], contains("no real body"));
}

}  // namespace hilsense::test

#include "sim/plan/reference.h"
#include "tests/support/catch.h"
#include "tests/support/simulate.h"

namespace hilsense::test {

namespace {

std::string imu_error(const std::string& settings) {
  return error_of("sensors:\n  imu: {type: imu, rate: 100, " + settings + "}");
}

std::string name_error(const std::string& name) {
  return error_of("sensors: {car: {type: imu, rate: 1}, '" + name + "': {type: imu, rate: 1}}");
}

}  // namespace

TEST_CASE("a rate file needs only a type and a rate") {
  const Plan plan = plan_of("sensors: {imu: {type: IMU, rate: 50}}");
  CHECK(plan.endpoints.at(0).address == "tcp://127.0.0.1:5555");
  CHECK(plan.queue_bytes == 256'000'000);
  CHECK(plan.sensors.at(0).topic == "imu/");
  CHECK(plan.sensors.at(0).release.lateness_limit_ns(1) == 20 * millisecond);
  CHECK(plan.sensors.at(0).release.lateness_limit_ns(100) == 5 * millisecond);
  CHECK(plan.warnings.empty());
}

TEST_CASE("all errors come together with their lines and the nearest names") {
  const std::string errors = error_of(R"(sensors:
  a:
    type: imu
    rate: 0
    gyro: {noise_densty: 1e-3}
    latency: 3 m
    latency: 1 ms
  b: {type: anlog, rate: 10}
  c: {type: imu, rate: 10, platform: car}
platforms: {cart: {trajectory: still}}
)");
  CHECK_THAT(errors, contains("rig.yaml:4: sensors.a.rate: a rate must be above zero"));
  CHECK_THAT(
      errors,
      contains(
          "rig.yaml:5: sensors.a.gyro: unknown key 'noise_densty'; did you mean 'noise_density'?"));
  CHECK_THAT(errors, contains("rig.yaml:6: sensors.a.latency: 'm' is a unit of another dimension"));
  CHECK_THAT(errors, contains("rig.yaml:7: sensors.a: duplicate key 'latency'"));
  CHECK_THAT(errors,
             contains("rig.yaml:8: sensors.b.type: unknown value 'anlog'; did you mean 'analog'?"));
  CHECK_THAT(
      errors,
      contains("rig.yaml:9: sensors.c.platform: there is no platform 'car'; did you mean 'cart'?"));
}

TEST_CASE("a misspelt required key is one error and not two") {
  CHECK(error_of("sensors:\n  a:\n    type: imu\n    rte: 10") ==
        "rig.yaml:4: sensors.a: unknown key 'rte'; did you mean 'rate'?");
  CHECK(error_of("sensors:\n  a:\n    type: imu") == "rig.yaml:2: sensors.a: 'rate' is missing");
  CHECK_THAT(error_of(""), contains("'sensors' is missing"));
}

TEST_CASE("a setting that would be ignored is an error") {
  CHECK_THAT(imu_error("adc: {bits: 8}"), contains("unknown key 'adc'"));
  CHECK_THAT(imu_error("gyro: {bits: 16}"), contains("no effect without 'range'"));
  CHECK_THAT(imu_error("gyro: {correlation_time: 5}"), contains("no effect without 'markov_bias'"));
  CHECK_THAT(imu_error("temperature: 300 K"), contains("no effect"));
  CHECK_THAT(error_of("sensors: {a: {type: analog, rate: 1, mount: {position: [1, 0, 0]}}}"),
             contains("senses no motion"));
}

TEST_CASE("values out of range are errors") {
  CHECK_THAT(imu_error("count: 0"), contains("out of range"));
  CHECK_THAT(imu_error("block: 1.5"), contains("not a whole number"));
  CHECK_THAT(imu_error("accel: {noise_density: -1}"), contains("at least 0"));
  CHECK_THAT(imu_error("accel: {bias: .nan}"), contains("not a finite number"));
  CHECK_THAT(imu_error("mount: {rpy: [0, 0, 90]}"), contains("needs its unit"));
  CHECK_THAT(imu_error("count: 1e7, block: 1e6"), contains("a frame would take"));
  CHECK_THAT(imu_error("publish: 'localhost:5555'"), contains("not an endpoint"));
  CHECK_THAT(imu_error("publish: 'ipc:///" + std::string(107, 'x') + "'"),
             contains("the system allows 107"));
  CHECK_THAT(error_of("version: 2\nsensors: {a: {type: imu, rate: 1}}"),
             contains("rig.yaml:1: version"));
}

TEST_CASE("a sensor's name must make a topic of its own") {
  CHECK(name_error("car2") == "accepted");
  CHECK(name_error("räder/vorn") == "accepted");
  CHECK_THAT(name_error("car/imu"), contains("would receive this one too"));
  for (const char* name : {"hilsense/x", "truth/car"})
    CHECK_THAT(name_error(name), contains("reserved"));
  for (const char* name : {"a.b", "a=b", "/a", "a//b"})
    CHECK_THAT(name_error(name), contains("a name may not"));
}

TEST_CASE("an unused platform or world entry is only a warning") {
  const Plan plan = plan_of(
      "world: {origin: {latitude: 1}}\nplatforms: {car: {trajectory: still}}\nsensors: {a: {type: "
      "imu, rate: 1}}");
  REQUIRE(plan.warnings.size() == 2);
  CHECK_THAT(plan.warnings[0], contains("rig.yaml:2: platforms.car: no sensor uses it"));
}

TEST_CASE("an endpoint's queue is bounded in bytes") {
  const Plan plan = plan_of("queue: 10 MB\nsensors: {a: {type: analog, rate: 1, count: 250000}}");
  CHECK(plan.endpoints[0].queue_messages == 9);
}

TEST_CASE("a drifting clock is 180 ms ahead after an hour at 50 ppm") {
  const Plan plan =
      plan_of("sensors: {a: {type: imu, rate: 1, clock: {offset: -3 ms, drift: 50 ppm}}}");
  CHECK(plan.sensors[0].stamp_ns(0) == -3 * millisecond);
  CHECK(plan.sensors[0].stamp_ns(3600 * second) == 3600 * second + 177 * millisecond);
}

TEST_CASE("the starter file loads without a warning") {
  CHECK(plan_of(starter_file()).warnings.empty());
}

}  // namespace hilsense::test

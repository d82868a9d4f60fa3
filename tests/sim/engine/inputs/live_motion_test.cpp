// The motion that sensors see between and after live states.
#include <random>

#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/live_rig.h"

namespace hilsense::test {
namespace {

/// States come about every 10 ms. With jitter, both their stamps and their delays vary by up to 9
/// ms.
void check_live_circle(const Backend& backend, std::int64_t jitter_ns) {
  LiveRig rig("type: imu", backend, "trajectory: live, count: 3");
  std::mt19937 random(1);
  const auto shaken = [&] {
    return std::uniform_int_distribution<std::int64_t>(0, jitter_ns)(random);
  };
  std::int64_t sent = 0;
  std::int64_t stamp_ns = 0;
  std::int64_t arrival_ns = 0;
  for (std::int64_t now_ns = 0; now_ns < 3 * second; now_ns += millisecond) {
    while (arrival_ns <= now_ns) {
      rig.send(on_circle(seconds(stamp_ns), 3), stamp_ns);
      stamp_ns = ++sent * 10 * millisecond + shaken();
      arrival_ns = stamp_ns + shaken();
    }
    rig.sample();
    if (sent < 2) continue;  // one state says nothing of acceleration
    REQUIRE(norm(rig.read<float>("accel", 2) - Vec3{0, 2.5, 9.80665}) < 0.02 * 2.5);
    REQUIRE(norm(rig.read<float>("gyro", 2) - Vec3{0, 0, 0.5}) < 0.02 * 0.5);
  }
}

TEST_CASE("a 100 Hz live circle gives a 1 kHz IMU within 2% of the scripted one") {
  check_live_circle({}, GENERATE(0, 9) * millisecond);
}

TEST_CASE("a live circle gives the same IMU on the GPU", "[gpu]") {
  if (const auto gpu = gpu_or_skip()) check_live_circle(*gpu, 9 * millisecond);
}

TEST_CASE("a live platform rests, follows its states, and freezes when they stop") {
  LiveRig rig("type: truth", {}, "trajectory: {live: {max_age: 50 ms}}, position: [1, 2, 3]");
  for (std::int64_t ms = 0; ms < 400; ++ms) {
    if (ms >= 20 && ms <= 200 && ms % 20 == 0)
      rig.send(on_circle(1e-3 * static_cast<double>(ms)), ms * millisecond);
    rig.sample();
    const v1::State exact = on_circle(1e-3 * static_cast<double>(std::min<std::int64_t>(ms, 250)));
    const Vec3 expected = ms < 20 ? Vec3{1, 2, 3} : Vec3{exact.position(0), exact.position(1), 0};
    REQUIRE(norm(rig.read<double>("position") - expected) < (ms < 40 ? 1e-3 : 1e-6));
  }
  CHECK(rig.age_ns(10 * millisecond) == std::nullopt);
  CHECK(rig.age_ns(47 * millisecond) == 7 * millisecond);
  CHECK(rig.age_ns(399 * millisecond) == 199 * millisecond);
}

TEST_CASE("between two states that disagree the path has no step") {
  LiveRig rig("type: truth");
  v1::State state = on_circle(0);
  state.set_velocity(0, 0);
  state.set_angular_velocity(2, 0);
  rig.send(state, 0);
  state.set_position(0, 1);
  state.set_orientation(3, -1);  // the same attitude
  rig.send(state, 10 * millisecond);
  for (int ms = 0; ms <= 10; ++ms) {
    rig.sample();
    CHECK_THAT(rig.read<double>("position").x, near(0.1 * ms, 1e-12));
    CHECK(norm(rig.read<double>("orientation")) == 0);
  }
}

TEST_CASE("accelerations that are sent are used as they are") {
  LiveRig rig("type: imu, mount: {position: [1, 0, 0]}");
  v1::State state = on_circle(0);
  for (const double value : {3, 0, 0}) state.add_acceleration(value);
  for (const double value : {0, 0, 2}) state.add_angular_acceleration(value);
  rig.send(state, 0);
  rig.sample();
  CHECK(norm(rig.read<float>("accel") - Vec3{3 - 0.25, 2, 9.80665}) < 1e-5);
}

TEST_CASE("states give their acceleration however far apart they are") {
  const std::int64_t step_ms = GENERATE(2, 99, 100, 101, 250);
  LiveRig rig("type: imu");
  for (std::int64_t ms = 0; ms < 3000; ++ms) {
    const double t = seconds(ms * millisecond);
    if (ms % step_ms == 0) rig.send(on_line(t * t, 2 * t), ms * millisecond);
    rig.sample();
    if (ms >= step_ms) REQUIRE_THAT(rig.read<float>("accel").x, near(2, 1e-5));
  }
}

TEST_CASE("a body that is put somewhere else after a silence has not accelerated or rolled there") {
  LiveRig imu("type: imu", {}, "trajectory: live", "1");
  LiveRig wheel("type: encoder", {}, "trajectory: live", "1");
  for (LiveRig* rig : {&imu, &wheel}) {
    rig->send(on_line(500, 10), 0);
    rig->sample();
    rig->send(on_line(0, 0), second);
    rig->sample();
  }
  CHECK(imu.read<float>("accel").x == 0);
  CHECK(wheel.count() == std::floor(1024 / (two_pi * 0.1)));  // the metre until it froze
}

TEST_CASE("a ring that spans less than the smoothing still gives the acceleration") {
  LiveRig rig("type: imu", {}, "trajectory: {live: {smoothing: 50 ms}}, count: 30000", "1");
  REQUIRE(rig.plan.platforms.at("p").trajectory.live.depth == 4);
  rig.sample();
  for (std::int64_t ms = 998; ms < 1006; ++ms)
    rig.send(on_line(0, 2 * seconds(ms * millisecond), 30'000), ms * millisecond);
  rig.sample();
  CHECK_THAT(rig.read<float>("accel", 29'999).x, near(2, 1e-5));
}

constexpr double counts_per_metre = 1024 / (two_pi * 0.1);

TEST_CASE("a wheel that stops never counts backward, and one that reverses does") {
  // At 10 m/s until 0.1 s. It then stops dead, or brakes to rest between two states.
  const double braking_s = GENERATE(1e-9, 0.043);
  LiveRig rig("type: encoder");
  double last = 0;
  for (std::int64_t ms = 0; ms <= 400; ++ms) {
    const double t = seconds(ms * millisecond);
    const double speed = ms >= 300 ? -10 : 10 * std::clamp(1 - (t - 0.1) / braking_s, 0.0, 1.0);
    if (ms % 10 == 0) rig.send(on_line(0, speed), ms * millisecond);
    rig.sample();
    REQUIRE((ms < 300 ? rig.count() >= last : rig.count() <= last));
    if (ms > 150 && ms < 300) REQUIRE(rig.count() == last);
    last = rig.count();
  }
  // The states do not tell when, within 10 ms, it stopped or started.
  CHECK_THAT(last / counts_per_metre, near(5 * braking_s, 0.05));
}

TEST_CASE("a body that stops dead stays where it is") {
  LiveRig rig("type: truth");
  v1::State moving = on_line(0, 10);
  moving.set_angular_velocity(2, 1);
  for (std::int64_t ms = 0; ms < 20; ++ms) {
    if (ms % 10 == 0) rig.send(ms == 0 ? moving : on_line(0.1, 0), ms * millisecond);
    rig.sample();
  }
  CHECK(rig.read<double>("position").x == 0.1);
  CHECK(is_zero(rig.read<double>("velocity")));
  CHECK(is_zero(rig.read<double>("angular_velocity")));
}

/// The outer wheel of a circle that is driven ever faster, with 25 states to each sample.
void check_wheel_with_short_ring(const Backend& backend) {
  constexpr int members = 15'000;
  LiveRig rig("type: encoder, mount: {position: [1, -2, 0]}", backend,
              "trajectory: live, count: " + std::to_string(members), "1");
  REQUIRE(rig.plan.platforms.at("p").trajectory.live.depth == 8);
  for (std::int64_t ms = 0; ms <= 2000; ms += 40) {
    const double t = seconds(ms * millisecond);
    v1::State state = on_circle(t * t, members);
    for (double& value : *state.mutable_velocity()) value *= 2 * t;
    for (double& value : *state.mutable_angular_velocity()) value *= 2 * t;
    rig.send(state, ms * millisecond);
    if (ms % 1000 != 0) continue;
    rig.sample();
    CHECK(rig.count(members - 1) == std::floor(6 * t * t * counts_per_metre));
  }
}

TEST_CASE("an encoder keeps the distance of states that the ring has lost") {
  check_wheel_with_short_ring({});
}

TEST_CASE("a live encoder counts the same on the GPU", "[gpu]") {
  if (const auto gpu = gpu_or_skip()) check_wheel_with_short_ring(*gpu);
}

}  // namespace
}  // namespace hilsense::test

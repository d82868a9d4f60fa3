#include <random>
#include <thread>

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "sim/base/errors.h"
#include "sim/base/os/segment.h"
#include "sim/engine/inputs/state_skimmer.h"
#include "sim/engine/offline.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/frames.h"

namespace hilsense::test {
namespace {

/// Ten metres of radius at 5 m/s, as a user's model would send it.
v1::State on_circle(double time_s, int members = 1) {
  const double yaw = 0.5 * time_s;
  v1::State state;
  for (int member = 0; member < members; ++member) {
    for (const double value : {10 * std::sin(yaw), 10 - 10 * std::cos(yaw), 1.0 * member})
      state.add_position(value);
    for (const double value : {0.0, 0.0, std::sin(yaw / 2), std::cos(yaw / 2)})
      state.add_orientation(value);
    for (const double value : {5 * std::cos(yaw), 5 * std::sin(yaw), 0.0})
      state.add_velocity(value);
    for (const double value : {0.0, 0.0, 0.5}) state.add_angular_velocity(value);
  }
  return state;
}

/// Facing east, on the x axis.
v1::State on_line(double position, double speed, int members = 1) {
  v1::State state = on_circle(0, members);
  for (int member = 0; member < members; ++member) {
    state.set_position(3 * member, position);
    state.set_velocity(3 * member, speed);
    state.set_angular_velocity(3 * member + 2, 0);
  }
  return state;
}

std::unique_ptr<Executor> executor_for(const Backend& backend, const WindowPlanner& planner,
                                       const Plan& plan, PlatformInput& input) {
  Workload workload = planner.workload(plan);
  workload.live = {&input.ring()};
  return backend.make_executor(workload);
}

/// One sensor on a live platform, sampled a frame at a time.
struct LiveRig {
  explicit LiveRig(const std::string& sensor, const Backend& backend = {},
                   const std::string& platform = "trajectory: live",
                   const std::string& rate = "1 kHz")
      : plan(plan_of("platforms: {p: {" + platform +
                     "}}\nsensors: {s: {platform: p, rate: " + rate + ", " + sensor + "}}")),
        input("p", plan.platforms.at("p")),
        planner(all_sensors(plan), millisecond, std::nullopt),
        executor(executor_for(backend, planner, plan, input)) {}

  void send(const v1::State& state, std::int64_t time_ns) {
    PlatformInput::Entry entry = input.pack(state);
    entry.time_ns = time_ns;
    input.check_order(time_ns);
    input.add(entry);
  }
  void sample() { frame = compute_now(*executor, planner.take()); }
  template <class Number>
  Vec3 read(const std::string& array, std::size_t member = 0) const {
    const auto* xyz =
        reinterpret_cast<const Number*>(frame + plan.sensors[0].array(array).offset) + 3 * member;
    return {xyz[0], xyz[1], xyz[2]};
  }
  std::optional<std::int64_t> age_ns(std::int64_t time_ns) const {
    return input.ages(executor->states_used(0)[0], plan.sensors[0].schedule, time_ns, time_ns)
        .last_ns;
  }
  double count(std::size_t member = 0) const {
    return static_cast<double>(reinterpret_cast<const std::int64_t*>(frame)[member]);
  }

  Plan plan;
  PlatformInput input;
  WindowPlanner planner;
  std::unique_ptr<Executor> executor;
  const std::byte* frame = nullptr;
};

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

TEST_CASE("a lidar sweep takes each ray from the state of its own time") {
  Plan plan = plan_of(R"(
world: {scene: [{box: [1, 400, 400], position: [20.5, 0, 0]}]}
platforms: {p: {trajectory: live}}
sensors: {s: {type: lidar, rate: 10, columns: 360, platform: p}})");
  PlatformInput input("p", plan.platforms.at("p"));
  for (std::int64_t ms = 0; ms < 100; ms += 2) {
    v1::State state = on_circle(0);
    state.set_position(0, 0.01 * static_cast<double>(ms));
    state.set_velocity(0, 10);
    state.set_angular_velocity(2, 0);
    PlatformInput::Entry entry = input.pack(state);
    entry.time_ns = ms * millisecond;
    input.add(entry);
  }
  WindowPlanner planner(all_sensors(plan), millisecond, std::nullopt);
  const auto executor = executor_for({}, planner, plan, input);
  v1::PointCloud cloud;
  cloud.ParseFromString(encoded({plan.sensors[0], 0, compute_now(*executor, planner.take()), {}}));
  const std::vector<double> x = field_of(cloud, "x");
  const std::vector<double> time = field_of(cloud, "time");
  CHECK(worst_of(x.size(), [&](std::size_t i) { return x[i] - (20 - 10 * time[i]); }) < 1e-3);
}

void check_sectors(const Backend& backend, const std::string& output) {
  const Plan plan = plan_of(R"(
world: {scene: [{box: [60, 50, 9]}, {sphere: 2, position: [9, 0, 0], platform: table}]}
platforms: {p: {trajectory: live}, table: {count: 4, spread: {time: 0.1}, trajectory: {turntable: {rate: 9}}}}
sensors: {s: {preset: vlp16, rate: 10, columns: 301, dropout: 20%, platform: p, output: )" +
                            output + "}}");
  PlatformInput input("p", plan.platforms.at("p"));
  for (std::int64_t ms = 0; ms <= 300; ms += 2) {
    PlatformInput::Entry entry = input.pack(on_circle(seconds(ms * millisecond)));
    entry.time_ns = ms * millisecond;
    input.add(entry);
  }
  const auto sweeps = [&](std::int64_t span_ns, bool follows_sweeps) {
    WindowPlanner planner(all_sensors(plan), span_ns, 300 * millisecond, follows_sweeps);
    const auto executor = executor_for(backend, planner, plan, input);
    std::vector<double> ranges;
    while (planner.next_start_ns() != never) {
      const Window window = planner.take();
      const std::byte* frame = compute_now(*executor, window);
      if (!window.jobs.at(0).sector.ends_frame(plan.sensors[0].program.rays.layout)) continue;
      v1::PointCloud cloud;
      cloud.ParseFromString(encoded({plan.sensors[0], 0, frame, {}}));
      for (std::size_t at = 0; at < cloud.data().size(); at += cloud.point_step())
        ranges.push_back(output == "dense" ? number_at<float>(cloud.data(), at)
                                           : 1e-3 * number_at<std::uint16_t>(cloud.data(), at));
    }
    return ranges;
  };
  const std::vector<double> whole = sweeps(millisecond, false);
  CHECK(whole.size() > 10'000);
  for (const std::int64_t span_ns : {millisecond, 30 * millisecond, second}) {
    const std::vector<double> parts = sweeps(span_ns, true);
    REQUIRE(parts.size() == whole.size());
    CHECK(worst_of(whole.size(), [&](std::size_t i) { return parts[i] - whole[i]; }) < 1.5e-3);
  }
}

TEST_CASE("a sweep that is traced in sectors equals one traced at once") {
  check_sectors({}, GENERATE("dense", "range_image"));
}

TEST_CASE("a sweep that the GPU traces in sectors equals one traced at once", "[gpu][sanitize]") {
  if (const auto gpu = gpu_or_skip()) check_sectors(*gpu, GENERATE("dense", "range_image"));
}

/// Each state's number is its position, and they come as fast as a thread can send them.
void check_flood(const Backend& backend, int members) {
  LiveRig rig("type: truth", backend,
              "trajectory: {live: {max_age: 100 s}}, count: " + std::to_string(members));
  std::jthread sender([&](const std::stop_token& stop) {
    v1::State state = on_line(0, 0, members);
    const v1::State refused = on_line(-1, HUGE_VAL, members);
    for (int number = 0; !stop.stop_requested(); ++number) {
      for (int member = 0; member < members; ++member) state.set_position(3 * member, number);
      rig.send(state, 0);
      // A state that is refused leaves its first arrays in the ring.
      try {
        rig.send(refused, 0);
      } catch (const InputError&) {
        if (number % 64 < 32) sleep_for(50 * microsecond);
      }
    }
  });
  for (int fresh = 0; fresh < 50;) {
    const Window window = rig.planner.take();
    const std::int64_t before = rig.executor->states_used(0)[0].count;
    rig.executor->submit(0, {window.jobs, {}, std::array{Copy{0, window.bytes}}},
                         {Gate::Kind::until, host_now_ns() + millisecond});
    while ((rig.frame = rig.executor->collect(0)) == nullptr) continue;
    const std::int64_t count = rig.executor->states_used(0)[0].count;
    if (count <= before) {
      sleep_for(millisecond);
      continue;
    }
    ++fresh;
    REQUIRE(worst_of(members, [&](std::size_t i) {
              return rig.read<double>("position", i).x - static_cast<double>(count - 1);
            }) == 0);
  }
}

TEST_CASE("a window sees whole states while more arrive") { check_flood({}, GENERATE(1, 5000)); }

TEST_CASE("a sweep whose earlier sectors go ahead of the gate arrives whole", "[gpu][sanitize]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  const Plan plan = plan_of(R"(
world: {scene: [{box: [60, 50, 9]}]}
platforms: {p: {trajectory: live}}
sensors: {s: {preset: os1-64, rate: 10, columns: 1000, dropout: 20%, platform: p}})");
  const Program& program = plan.sensors[0].program;
  const auto sweeps = [&](Gate::Kind gate) {
    WindowPlanner planner(all_sensors(plan), millisecond, 200 * millisecond, true);
    const auto executor = gpu->make_executor(planner.workload(plan));
    const shared::Segment memory(program.frame_bytes, shared::Segment::Access::none);
    const std::shared_ptr<void> pin = executor->pin(memory.bytes());
    const std::array copies{
        Copy{RayWork::count_bytes, program.rays.record_bytes(), memory.bytes().data()},
        Copy{0, RayWork::count_bytes}};
    std::vector<std::byte> records;
    while (planner.next_start_ns() != never) {
      const Window window = planner.take();
      const bool is_last = window.jobs[0].sector.ends_frame(program.rays.layout);
      executor->submit(0, {window.jobs, {}, std::span(copies).first(is_last ? 2 : 0)}, {gate, 0});
      const std::byte* frame = nullptr;
      while ((frame = executor->collect(0)) == nullptr) continue;
      const std::size_t bytes = is_last ? records_in(frame) * program.rays.layout.record_bytes : 0;
      std::ranges::copy(memory.bytes().first(bytes), std::back_inserter(records));
    }
    return records;
  };
  const std::vector<std::byte> at_once = sweeps(Gate::Kind::open);
  CHECK(at_once.size() > 2'000'000);
  CHECK((sweeps(Gate::Kind::until) == at_once));
}

TEST_CASE("the gate fetches whole states while more arrive", "[gpu][sanitize]") {
  if (const auto gpu = gpu_or_skip()) check_flood(*gpu, GENERATE(1, 100, 5000));
}

// A stall can only make a state miss its gate, so one that does not is proof enough.
TEST_CASE("the gate takes a state that arrives after its window was queued", "[gpu]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  LiveRig rig("type: truth", *gpu);
  int taken = 0;
  for (int i = 1; i <= 20; ++i) {
    const Window window = rig.planner.take();
    rig.executor->submit(0, {window.jobs, {}, std::array{Copy{0, window.bytes}}},
                         {Gate::Kind::until, host_now_ns() + 4 * millisecond});
    sleep_for(millisecond);
    rig.send(on_line(i, 0), window.start_ns);
    while ((rig.frame = rig.executor->collect(0)) == nullptr) continue;
    taken += rig.read<double>("position").x == i ? 1 : 0;
  }
  CHECK(taken > 0);
}

TEST_CASE("a skimmed state is the one that the stock parser reads") {
  v1::Request sent;
  *sent.mutable_state() = on_circle(1, 50);
  sent.mutable_state()->set_platform("p");
  sent.mutable_state()->set_time_ns(7);
  const std::string bytes = sent.SerializeAsString();
  const Plan plan = plan_of(
      "platforms: {p: {trajectory: live, count: 50}}\nsensors: {s: {type: imu, rate: 1, platform: "
      "p}}");
  Inputs inputs(plan);
  v1::Request skimmed;
  const auto skims = [&](const std::string& message, std::size_t size) {
    google::protobuf::io::ArrayInputStream stream(message.data(), static_cast<int>(size), 100);
    return skim_state(stream, message.size(), inputs, skimmed).has_value();
  };
  for (std::size_t size = 0; size < bytes.size(); ++size) REQUIRE_FALSE(skims(bytes, size));
  REQUIRE(skims(bytes, bytes.size()));
  CHECK(skimmed.ShortDebugString() == "state { platform: \"p\" time_ns: 7 }");
  PlatformInput& input = inputs.live.at("p");
  const std::vector<double> parsed = input.pack(sent.state(), true).own_numbers;
  CHECK(std::equal(parsed.begin(), parsed.end(), input.ring().next()));

  // Protobuf merges a repeated message, and appends to its arrays.
  CHECK_FALSE(skims(bytes + bytes, 2 * bytes.size()));
  sent.mutable_state()->set_velocity(77, HUGE_VAL);
  CHECK_FALSE(skims(sent.SerializeAsString(), bytes.size()));
}

TEST_CASE("a bad state is refused with its cause") {
  LiveRig rig("type: imu");
  v1::State state = on_circle(0);
  rig.send(state, 5);
  CHECK_THROWS_WITH(rig.send(state, 4), contains("before that of the last state"));
  CHECK_THROWS_WITH(rig.send(on_circle(0, 2), 6),
                    contains("'position' has 6 numbers, and 1 member(s) need 3"));
  state.set_velocity(1, std::nan(""));
  CHECK_THROWS_WITH(rig.send(state, 6), contains("'velocity' holds nan"));
  state.set_orientation(3, 0);
  CHECK_THROWS_WITH(rig.send(state, 6), contains("length of 0"));
}

}  // namespace

}  // namespace hilsense::test

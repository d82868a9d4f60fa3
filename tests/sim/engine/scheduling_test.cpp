#include "tests/sim/engine/fake_endpoint.h"
#include "tests/support/catch.h"

namespace hilsense::test {

namespace {

constexpr std::int64_t zero_ns = FakeEndpoint::zero_ns;

std::string imu_with(const std::string& settings) {
  return "sensors: {imu: {type: imu, " + settings + "}}";
}

/// Nothing runs from just after sample 100 until sample 150 is due.
void run_with_stall(FakeEndpoint& endpoint) {
  endpoint.run_until(zero_ns + 100 * millisecond + 1);
  endpoint.now_ns = zero_ns + 150 * millisecond;
  endpoint.run_until();
}

}  // namespace

TEST_CASE("each frame leaves exactly when its last sample and its latency are over") {
  FakeEndpoint endpoint(R"(sensors:
  fast: {type: imu, rate: 10 kHz, latency: 250 us}
  blocks: {type: analog, rate: 51.2 kHz, block: 512, phase: 1 ms}
  ntsc: {type: imu, rate: 30000/1001, clock: {offset: 3 ms}}
)",
                        second, GENERATE(Pacer::hybrid, Pacer::host));
  endpoint.device.work_ns = 300 * microsecond;
  endpoint.run_until();
  const auto check = [&](const std::string& topic, std::int64_t frames, auto due_ns) {
    const std::vector<FrameHeader>& sent = endpoint.sink.sent[topic];
    REQUIRE(std::ssize(sent) == frames);
    for (std::int64_t i = 0; i < frames; ++i) {
      REQUIRE(sent[i].sequence == static_cast<std::uint64_t>(i));
      REQUIRE(sent[i].due_ns == zero_ns + due_ns(i));
      REQUIRE(sent[i].sent_ns == sent[i].due_ns);
    }
  };
  check("fast/", 10'000, [](std::int64_t i) { return i * 100'000 + 250'000; });
  check("blocks/", 100,
        [](std::int64_t i) { return millisecond + (512 * i + 511) * second / 51200; });
  check("ntsc/", 30, [](std::int64_t i) { return i * 1001 * second / 30000; });
  CHECK(endpoint.sink.sent["blocks/"][2].sample_index == 1024);
  CHECK(endpoint.sink.sent["blocks/"][2].time_ns == 21 * millisecond);
  CHECK(endpoint.sink.sent["ntsc/"][3].stamp_ns == 103'100'000);
}

TEST_CASE("speed scales deadlines and leaves simulated time alone") {
  FakeEndpoint endpoint(imu_with("rate: 100"), 10 * second, Pacer::hybrid, 4);
  endpoint.run_until();
  CHECK(endpoint.sink.sent["imu/"].at(400).sent_ns == zero_ns + second);
  CHECK(endpoint.sink.sent["imu/"].at(400).time_ns == 4 * second);
}

TEST_CASE("after a stall late frames are sent and counted and the grid stays") {
  FakeEndpoint endpoint(imu_with("rate: 1 kHz"), second);
  run_with_stall(endpoint);
  const std::vector<FrameHeader>& sent = endpoint.sink.sent["imu/"];
  REQUIRE(sent.size() == 1000);
  for (const FrameHeader& frame : sent) {
    REQUIRE(frame.due_ns == zero_ns + frame.sample_index * millisecond);
    if (frame.sample_index >= 150) REQUIRE(frame.sent_ns == frame.due_ns);
  }
  CHECK(endpoint.releaser.counters(0).late == 44);  // samples 101 to 144 are over 5 ms late
  CHECK(endpoint.releaser.counters(0).dropped == 0);
}

TEST_CASE("dropped frames leave a gap in the samples and none in the sequence") {
  FakeEndpoint endpoint(imu_with("rate: 1 kHz, overrun: drop, late_after: 10.5 ms"), second);
  run_with_stall(endpoint);
  CHECK(endpoint.releaser.counters(0).dropped == 39);
  CHECK(endpoint.releaser.counters(0).sent == 961);
  CHECK(endpoint.sink.sent["imu/"].at(101).sequence == 101);
  CHECK(endpoint.sink.sent["imu/"].at(101).sample_index == 140);
}

TEST_CASE("an overrun can abort the run") {
  FakeEndpoint endpoint(imu_with("rate: 1 kHz, overrun: abort"), second);
  CHECK_THROWS_WITH(run_with_stall(endpoint),
                    contains("imu: a frame was 49 ms late, over its limit of 5 ms"));
  CHECK(endpoint.releaser.counters(0).dropped == 1);
}

TEST_CASE("the look_ahead grows to cover slow work") {
  FakeEndpoint endpoint(imu_with("rate: 10"), 2 * second);
  endpoint.device.work_ns = 40 * millisecond;
  endpoint.run_until();
  const std::vector<FrameHeader>& sent = endpoint.sink.sent["imu/"];
  CHECK(sent.at(0).sent_ns > sent.at(0).due_ns);
  for (std::size_t i = 1; i < 20; ++i) CHECK(sent.at(i).sent_ns == sent.at(i).due_ns);
}

TEST_CASE("a hybrid window is queued shortly before its gate opens") {
  FakeEndpoint endpoint(imu_with("rate: 2"), 5 * second);
  endpoint.run_until();
  REQUIRE(endpoint.device.submissions.size() == 10);
  for (const FakeDevice::Submission& submission : endpoint.device.submissions) {
    CHECK(submission.gate.kind == Gate::Kind::until);
    CHECK(submission.gate.time_ns > submission.at_ns);
    CHECK(submission.gate.time_ns - submission.at_ns < longest_gate_ns);
  }
}

TEST_CASE("device-sleep accumulates the error of every sleep") {
  FakeEndpoint endpoint(imu_with(GENERATE("rate: 10 kHz", "rate: 10 Hz")), second + 1,
                        Pacer::device_sleep);
  endpoint.run_until();
  const FrameHeader& last = endpoint.sink.sent["imu/"].back();
  CHECK_THAT(seconds(last.sent_ns - last.due_ns), near(0.3, 1e-4));
}

TEST_CASE("a pause holds every later frame and a new pace has a grid of its own") {
  FakeEndpoint endpoint(imu_with("rate: 1 kHz"), second);
  endpoint.run_until(zero_ns + 100 * millisecond);
  SimulationClock clock = endpoint.clock.get();
  clock.change(101 * millisecond, {0, 0});
  clock.hold_ns = 101 * millisecond;
  endpoint.clock.set(clock);
  endpoint.run_until();
  const std::vector<FrameHeader>& sent = endpoint.sink.sent["imu/"];
  REQUIRE(sent.size() == 101);
  CHECK(sent[100].sent_ns == zero_ns + 100 * millisecond);

  clock.change(101 * millisecond, {zero_ns + 5 * second, 0.5});
  endpoint.clock.set(clock);
  endpoint.run_until();
  REQUIRE(sent.size() == 1000);
  CHECK(sent[500].sent_ns == zero_ns + 6 * second);
  CHECK(sent[100].pace_changes == 0);
  CHECK(sent[101].pace_changes == 2);
  CHECK(endpoint.releaser.counters(0).late == 0);
}

TEST_CASE("a live sensor is computed when its sample is taken and leaves after its latency") {
  const Pacer pacer = GENERATE(Pacer::hybrid, Pacer::host);
  FakeEndpoint endpoint(R"(
platforms: {p: {trajectory: live}}
sensors: {imu: {type: imu, rate: 1 kHz, platform: p, latency: 2500 us}})",
                        second, pacer);
  endpoint.device.work_ns = 400 * microsecond;
  endpoint.run_until();
  for (std::int64_t i = 0; i < 1000; ++i) {
    const FakeDevice::Submission& submission = endpoint.device.submissions.at(i);
    REQUIRE(std::max(submission.at_ns, submission.gate.time_ns) == zero_ns + i * millisecond);
    REQUIRE((submission.at_ns < submission.gate.time_ns) == (pacer == Pacer::hybrid));
    REQUIRE(endpoint.sink.sent["imu/"].at(i).sent_ns ==
            zero_ns + i * millisecond + 2500 * microsecond);
  }
  CHECK(endpoint.releaser.counters(0).stale == 1000);
}

TEST_CASE("a live sweep is traced in sectors, each once its last ray has left") {
  FakeEndpoint endpoint(R"(
platforms: {p: {trajectory: live}}
sensors: {lidar: {preset: os1-128, columns: 1024, rate: 10, platform: p}})",
                        second);
  endpoint.run_until();
  const std::vector<FakeDevice::Submission>& sectors = endpoint.device.submissions;
  REQUIRE(sectors.size() == 160);
  for (std::int64_t i = 0; i < 160; ++i) {
    const std::int64_t columns = endpoint.plan.sensors[0].program.rays.layout.tile_columns;
    CHECK(sectors[i].jobs.at(0).sector.end_strip * columns == 64 * (i % 16 + 1));
    // The last ray leaves a column before the turn is complete.
    const double turned = static_cast<double>(i + 1) / 16 - (i % 16 == 15 ? 1.0 / 1024 : 0);
    CHECK_THAT(seconds(sectors[i].gate.time_ns - zero_ns), near(0.1 * turned, 1e-6));
  }
  CHECK(endpoint.sink.sent["lidar/"].size() == 10);
}

TEST_CASE("a sweep is stale if any of its sectors was traced from a stale state") {
  FakeEndpoint endpoint(R"(
platforms: {p: {trajectory: {live: {max_age: 30 ms}}}}
sensors: {lidar: {preset: vlp16, rate: 10, platform: p}})",
                        300 * millisecond);
  v1::State state;
  for (auto* array :
       {state.mutable_position(), state.mutable_velocity(), state.mutable_angular_velocity()})
    array->Resize(3, 0);
  state.mutable_orientation()->Resize(4, 0.5);
  PlatformInput& input = endpoint.inputs.live.at("p");
  // No state is missing, but those from 110 to 150 ms come only at 160 ms.
  for (std::int64_t ms = 0; ms <= 300; ms += 10) {
    endpoint.run_until(zero_ns + (ms > 100 && ms < 160 ? 160 : ms) * millisecond - millisecond);
    PlatformInput::Entry entry = input.pack(state);
    entry.time_ns = ms * millisecond;
    input.add(entry);
    ++endpoint.device.states.count;
  }
  endpoint.run_until();
  std::vector<bool> stale;
  for (const FrameHeader& frame : endpoint.sink.sent["lidar/"]) stale.push_back(frame.is_stale);
  CHECK(stale == std::vector{false, true, false});
}

TEST_CASE("delayed frames leave on time and in the order of their deadlines") {
  const double speed = GENERATE(1, 0);
  FakeEndpoint endpoint(
      imu_with("rate: 1 kHz, count: 5000") +
          "\nfaults: [{sensor: imu, kind: delay, delay: 900500 us, until: 0.8 s}]",
      2 * second, Pacer::host, speed);  // they take more than a queue's 64 MB
  endpoint.run_until();
  const std::vector<FrameHeader>& sent = endpoint.sink.sent["imu/"];
  REQUIRE(sent.size() == 2000);
  CHECK(sent[0].sample_index == 800);
  CHECK(sent[101].sample_index == 0);
  CHECK(std::ranges::is_sorted(
      sent, {}, [](const FrameHeader& frame) { return frame.time_ns + frame.delay_ns; }));
  CHECK(std::ranges::all_of(
      sent, [](const FrameHeader& frame) { return frame.sent_ns == frame.due_ns; }));
}

TEST_CASE("an unpaced run waits for a full sink with bounded memory") {
  FakeEndpoint endpoint(imu_with("rate: 1 kHz, count: 10000, overrun: drop"), second, Pacer::host,
                        0);
  endpoint.sink.is_full = true;
  endpoint.run_until(endpoint.now_ns + 100 * millisecond);
  CHECK(endpoint.planner.next_start_ns() < 400 * millisecond);  // 240 kB a frame, and 64 MB of room
  endpoint.sink.is_full = false;
  endpoint.run_until();
  CHECK(endpoint.sink.sent["imu/"].size() == 1000);
  CHECK(endpoint.releaser.counters(0).late == 0);
}

}  // namespace hilsense::test

#include "tests/sim/runtime/fake_lane.h"
#include "tests/support/catch.h"

namespace hilsense::test {

namespace {

constexpr std::int64_t zero_ns = FakeLane::zero_ns;

std::string imu_with(const std::string& settings) {
  return "sensors: {imu: {type: imu, " + settings + "}}";
}

/// Nothing runs from just after sample 100 until sample 150 is due.
void run_with_stall(FakeLane& lane) {
  lane.run_until(zero_ns + 100 * millisecond + 1);
  lane.now_ns = zero_ns + 150 * millisecond;
  lane.run_until();
}

}  // namespace

TEST_CASE("each frame leaves exactly when its last sample and its latency are over") {
  FakeLane lane(R"(sensors:
  fast: {type: imu, rate: 10 kHz, latency: 250 us}
  blocks: {type: analog, rate: 51.2 kHz, block: 512, phase: 1 ms}
  ntsc: {type: imu, rate: 30000/1001, clock: {offset: 3 ms}}
)",
                second, GENERATE(Pacer::hybrid, Pacer::host));
  lane.device.work_ns = 300 * microsecond;
  lane.run_until();
  const auto check = [&](const std::string& topic, std::int64_t frames, auto due_ns) {
    const std::vector<FrameHeader>& sent = lane.outlet.sent[topic];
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
  CHECK(lane.outlet.sent["blocks/"][2].sample_index == 1024);
  CHECK(lane.outlet.sent["blocks/"][2].time_ns == 21 * millisecond);
  CHECK(lane.outlet.sent["ntsc/"][3].stamp_ns == 103'100'000);
}

TEST_CASE("speed scales deadlines and leaves simulated time alone") {
  FakeLane lane(imu_with("rate: 100"), 10 * second, Pacer::hybrid, 4);
  lane.run_until();
  CHECK(lane.outlet.sent["imu/"].at(400).sent_ns == zero_ns + second);
  CHECK(lane.outlet.sent["imu/"].at(400).time_ns == 4 * second);
}

TEST_CASE("after a stall late frames are sent and counted and the grid stays") {
  FakeLane lane(imu_with("rate: 1 kHz"), second);
  run_with_stall(lane);
  const std::vector<FrameHeader>& sent = lane.outlet.sent["imu/"];
  REQUIRE(sent.size() == 1000);
  for (const FrameHeader& frame : sent) {
    REQUIRE(frame.due_ns == zero_ns + frame.sample_index * millisecond);
    if (frame.sample_index >= 150) REQUIRE(frame.sent_ns == frame.due_ns);
  }
  CHECK(lane.releaser.tally(0).late == 44);  // samples 101 to 144 are over 5 ms late
  CHECK(lane.releaser.tally(0).dropped == 0);
}

TEST_CASE("dropped frames leave a gap in the samples and none in the sequence") {
  FakeLane lane(imu_with("rate: 1 kHz, overrun: drop, late_after: 10 ms"), second);
  run_with_stall(lane);
  CHECK(lane.releaser.tally(0).dropped == 39);
  CHECK(lane.releaser.tally(0).sent == 961);
  CHECK(lane.outlet.sent["imu/"].at(101).sequence == 101);
  CHECK(lane.outlet.sent["imu/"].at(101).sample_index == 140);
}

TEST_CASE("an overrun can abort the run") {
  FakeLane lane(imu_with("rate: 1 kHz, overrun: abort"), second);
  CHECK_THROWS_WITH(run_with_stall(lane),
                    contains("imu: a frame was 49 ms late, over its limit of 5 ms"));
  CHECK(lane.releaser.tally(0).dropped == 1);
}

TEST_CASE("the lead grows to cover slow work") {
  FakeLane lane(imu_with("rate: 10"), 2 * second);
  lane.device.work_ns = 40 * millisecond;
  lane.run_until();
  const std::vector<FrameHeader>& sent = lane.outlet.sent["imu/"];
  CHECK(sent.at(0).sent_ns > sent.at(0).due_ns);
  for (std::size_t i = 1; i < 20; ++i) CHECK(sent.at(i).sent_ns == sent.at(i).due_ns);
}

TEST_CASE("a hybrid window is queued shortly before its gate opens") {
  FakeLane lane(imu_with("rate: 2"), 5 * second);
  lane.run_until();
  REQUIRE(lane.device.submissions.size() == 10);
  for (const FakeDevice::Submission& submission : lane.device.submissions) {
    CHECK(submission.gate.kind == Gate::Kind::until);
    CHECK(submission.gate.time_ns > submission.at_ns);
    CHECK(submission.gate.time_ns - submission.at_ns < longest_gate_ns);
  }
}

TEST_CASE("device-sleep accumulates the error of every sleep") {
  FakeLane lane(imu_with(GENERATE("rate: 10 kHz", "rate: 10 Hz")), second + 1, Pacer::device_sleep);
  lane.run_until();
  const FrameHeader& last = lane.outlet.sent["imu/"].back();
  CHECK_THAT(seconds(last.sent_ns - last.due_ns), near(0.3, 1e-4));
}

TEST_CASE("an unpaced run waits for a full outlet with bounded memory") {
  FakeLane lane(imu_with("rate: 1 kHz, count: 10000, overrun: drop"), second, Pacer::host, 0);
  lane.outlet.is_full = true;
  lane.run_until(lane.now_ns + 100 * millisecond);
  CHECK(lane.planner.next_start_ns() < 400 * millisecond);  // 240 kB a frame, and 64 MB of room
  lane.outlet.is_full = false;
  lane.run_until();
  CHECK(lane.outlet.sent["imu/"].size() == 1000);
  CHECK(lane.releaser.tally(0).late == 0);
}

}  // namespace hilsense::test

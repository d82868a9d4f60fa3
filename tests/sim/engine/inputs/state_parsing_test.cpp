// Reading and checking a state.
#include <utility>

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "sim/engine/inputs/state_skimmer.h"
#include "tests/support/catch.h"
#include "tests/support/live_rig.h"

namespace hilsense::test {
namespace {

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
  // Some of these lie across two of the stream's blocks.
  for (double& number : *sent.mutable_state()->mutable_velocity()) {
    for (const double bad : {HUGE_VAL, -2e12, std::nan("")}) {
      const double good = std::exchange(number, bad);
      REQUIRE_FALSE(skims(sent.SerializeAsString(), bytes.size()));
      number = good;
    }
  }
  CHECK(skims(sent.SerializeAsString(), bytes.size()));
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

// States that arrive while a window is queued or computed.
#include <thread>

#include "sim/base/errors.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/live_rig.h"

namespace hilsense::test {
namespace {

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

}  // namespace
}  // namespace hilsense::test

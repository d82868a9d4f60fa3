#include "kernels/host/host_clock.h"
#include "sim/engine/windows.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/simulate.h"

namespace hilsense::test {

TEST_CASE("the gate holds a window until its deadline", "[gpu]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  const Plan plan = plan_of("sensors: {imu: {type: imu, rate: 1 kHz}}");
  WindowPlanner planner(sensors_on(plan, plan.endpoints[0]), millisecond, std::nullopt);
  const auto executor = gpu->make_executor(planner.workload(plan));
  for (std::size_t i = 0; i < 50; ++i) {
    const Window window = planner.take();
    const std::size_t slot = i % executor->slots();
    const std::int64_t deadline_ns = host_now_ns() + 3 * millisecond;
    executor->submit(slot, {window.jobs, {}, std::array{Copy{0, window.bytes}}},
                     {Gate::Kind::until, deadline_ns});
    const std::byte* frames = nullptr;
    while (frames == nullptr) frames = executor->collect(slot);
    REQUIRE(host_now_ns() > deadline_ns - 100 * microsecond);
    REQUIRE(reinterpret_cast<const float*>(frames)[2] == 9.80665F);
  }
}

// A stall can only make a gate later, so its quickest opening says what it waits for.
TEST_CASE("the gate opens at its deadline, not after a fixed time", "[gpu]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  const auto executor = gpu->make_executor({});
  for (const std::int64_t wait_ns : {millisecond / 2, 2 * millisecond, 7 * millisecond / 2}) {
    std::int64_t least_late_ns = never;
    for (int i = 0; i < 100; ++i) {
      const std::int64_t deadline_ns = host_now_ns() + wait_ns;
      executor->submit(0, {}, {Gate::Kind::until, deadline_ns});
      while (executor->collect(0) == nullptr) continue;
      least_late_ns = std::min(least_late_ns, host_now_ns() - deadline_ns);
    }
    CAPTURE(wait_ns);
    CHECK(least_late_ns > -100 * microsecond);
    CHECK(least_late_ns < millisecond / 2);
  }
}

TEST_CASE("a gate with a far deadline does not hold the GPU", "[gpu]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  const auto executor = gpu->make_executor({});
  const std::int64_t deadline_ns = host_now_ns() + 60 * second;
  executor->submit(0, {}, {Gate::Kind::until, deadline_ns});
  while (executor->collect(0) == nullptr) sleep_for(millisecond);
  CHECK(host_now_ns() < deadline_ns - second);
}

}  // namespace hilsense::test

// Lidar sweeps from a live platform.
#include "sim/base/os/segment.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/live_rig.h"

namespace hilsense::test {
namespace {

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

}  // namespace
}  // namespace hilsense::test

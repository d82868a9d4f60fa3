#pragma once

#include "sim/engine/inputs/platform_input.h"
#include "sim/engine/offline.h"
#include "tests/support/frames.h"

namespace hilsense::test {

/// Ten metres of radius at 5 m/s, as a user's model would send it.
inline v1::State on_circle(double time_s, int members = 1) {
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
inline v1::State on_line(double position, double speed, int members = 1) {
  v1::State state = on_circle(0, members);
  for (int member = 0; member < members; ++member) {
    state.set_position(3 * member, position);
    state.set_velocity(3 * member, speed);
    state.set_angular_velocity(3 * member + 2, 0);
  }
  return state;
}

inline std::unique_ptr<Executor> executor_for(const Backend& backend, const WindowPlanner& planner,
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

}  // namespace hilsense::test

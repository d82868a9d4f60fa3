#include "sim/plan/live_history.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"

namespace hilsense {
namespace {

/// How far before its deadline a frame reaches back.
double reach_ns(const SensorPlan& sensor) {
  const FrameSchedule& schedule = sensor.schedule;
  return static_cast<double>(schedule.due_ns(0) - schedule.time_ns(0) + sensor.look_back_ns);
}

}  // namespace

void size_live_history(Plan& plan) {
  constexpr double budget_numbers = 8e6;
  constexpr double most_bytes = 1e9;
  double numbers = 1;
  for (const VariablePlan& variable : plan.variables)
    numbers += variable.is_live ? variable.ring_shape().stride : 0;
  const double usual = std::clamp(budget_numbers / numbers, 4.0, 4096.0);

  std::map<std::string, double> steps_ns;
  double longest_step_ns = 0;
  for (const PlantPlan& plant : plan.plants) {
    steps_ns[plant.name] = static_cast<double>(plant.step_ns);
    longest_step_ns = std::max(longest_step_ns, steps_ns[plant.name]);
  }
  std::vector<double> reaches_ns(plan.variables.size());
  std::map<std::string, double> platform_reaches_ns;
  double scene_reach_ns = 0;
  for (const SensorPlan& sensor : plan.sensors) {
    const auto extend = [&](double& known_ns) { known_ns = std::max(known_ns, reach_ns(sensor)); };
    for (const std::uint32_t variable : sensor.variables) extend(reaches_ns[variable]);
    extend(platform_reaches_ns[sensor.platform]);
    if (sensor.program.traces) extend(scene_reach_ns);
  }

  double bytes = 0;
  const auto depth_for = [&](double least, const std::string& plant, double reached_ns,
                             const LiveRing::Shape& shape) {
    constexpr double spare = 8;
    const double depth = plant.empty()
                             ? least
                             : std::max(least, (reached_ns + longest_step_ns) / steps_ns[plant] +
                                                   PlantPlan::most_steps_ahead + spare);
    bytes += depth * shape.stride * sizeof(double);
    return static_cast<std::uint32_t>(std::min(depth, most_bytes));
  };
  for (std::size_t i = 0; VariablePlan & variable : plan.variables) {
    const double reached_ns = reaches_ns[i++];
    if (variable.is_live)
      variable.depth = depth_for(usual, variable.plant, reached_ns, variable.ring_shape());
  }
  for (auto& [name, platform] : plan.platforms) {
    if (platform.plant.empty()) continue;
    std::uint32_t& depth = platform.trajectory.live.depth;
    depth =
        depth_for(depth, platform.plant,
                  std::max(platform_reaches_ns[name], platform.is_in_scene ? scene_reach_ns : 0),
                  platform.ring_shape());
  }
  if (bytes <= most_bytes) return;
  throw InputError(fmt::format(
      "the history of what is live would take {}, and the limit is {}; lengthen a plant's 'step', "
      "or shorten the 'block' of the sensors that read it",
      format_scaled(bytes, "B"), format_scaled(most_bytes, "B")));
}

}  // namespace hilsense

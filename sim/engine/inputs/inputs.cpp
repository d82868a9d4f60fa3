#include "sim/engine/inputs/inputs.h"

namespace hilsense {

Inputs::Inputs(const Plan& of) : plan(of), faults(of) {
  for (const std::string& name : plan.live_platforms)
    live.try_emplace(name, name, plan.platforms.at(name));
  for (std::uint32_t i = 0; i < plan.variables.size(); ++i) {
    if (plan.variables[i].is_live)
      variables.try_emplace(i, plan.variables[i], plan.tables.tables());
  }
}

std::vector<LiveInput*> Inputs::all() {
  std::vector<LiveInput*> found;
  for (auto& entry : live) found.push_back(&entry.second);
  for (auto& entry : variables) found.push_back(&entry.second);
  return found;
}

std::vector<LiveInput*> Inputs::of(const SensorPlan& sensor) {
  std::vector<LiveInput*> found;
  if (const auto own = live.find(sensor.platform); own != live.end()) found.push_back(&own->second);
  for (const std::uint32_t place : sensor.variables) {
    if (const auto variable = variables.find(place); variable != variables.end())
      found.push_back(&variable->second);
  }
  if (!sensor.is_live || !sensor.program.traces) return found;
  for (auto& [name, input] : live) {
    if (input.platform().is_in_scene && name != sensor.platform) found.push_back(&input);
  }
  return found;
}

Workload Inputs::with_rings(Workload workload, std::span<LiveInput* const> read,
                            const SensorGroup& sensors) {
  for (LiveInput* input : read) workload.live.push_back(&input->ring());
  const auto can_have_faults = [](const SensorPlan* sensor) {
    return sensor->fault_target || !sensor->variables.empty();
  };
  if (faults.input_ring() != nullptr && std::ranges::any_of(sensors, can_have_faults))
    workload.live.push_back(faults.input_ring());
  return workload;
}

std::int64_t settled_ns(std::span<LiveInput* const> inputs) {
  std::int64_t time_ns = never;
  for (const LiveInput* input : inputs) time_ns = std::min(time_ns, input->settled_ns());
  return time_ns;
}

}  // namespace hilsense

#pragma once

#include <map>
#include <string>

#include "sim/engine/faults/fault_board.h"
#include "sim/engine/inputs/platform_input.h"
#include "sim/engine/inputs/variable_input.h"
#include "sim/engine/windows.h"

namespace hilsense {

/// What may change from outside while a plan runs.
struct Inputs {
  explicit Inputs(const Plan& of);

  std::vector<LiveInput*> all();
  /// Those that a sensor's values depend on. Any bodies that it may see come after its own.
  std::vector<LiveInput*> of(const SensorPlan& sensor);
  /// Gives a workload these rings, and after them that of the faults if its sensors need it.
  Workload with_rings(Workload workload, std::span<LiveInput* const> read,
                      const SensorGroup& sensors);

  const Plan& plan;
  FaultBoard faults;
  std::map<std::string, PlatformInput, std::less<>> live;  // by platform
  std::map<std::uint32_t, VariableInput> variables;        // the live ones, by their places
};

/// Before this time, no plant will change what any of them shows.
std::int64_t settled_ns(std::span<LiveInput* const> inputs);

}  // namespace hilsense

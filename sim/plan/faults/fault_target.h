#pragma once

#include <optional>
#include <span>

#include "sim/plan/plan.h"

namespace hilsense {

/// What a fault acts on.
struct FaultTarget {
  const SensorPlan* sensor = nullptr;
  const VariablePlan* variable = nullptr;  // neither, for a message
  Elements elements{};
  std::span<const std::string> names{};  // of all its instances
  std::uint32_t count = 1;
  std::vector<Reading> readings{};

  bool has_rays() const { return sensor != nullptr && sensor->program.rays.exists(); }
};

/// `sensor`, `variable` or `message`, which it notes in the fault. Nothing after an error.
std::optional<FaultTarget> read_target(Section& section, Fault& fault, const Plan& plan,
                                       std::span<const std::string> bus_messages);

/// `instances`, ascending and apart.
std::vector<Fault::Span> read_instances(Section& section, const FaultTarget& target);

/// An error if that target cannot have that fault.
void check_fit(Section& section, const Fault& fault, const FaultTarget& target, const Plan& plan);

}  // namespace hilsense

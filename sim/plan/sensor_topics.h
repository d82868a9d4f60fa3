// How the instances of a sensor are divided among topics and endpoints.
#pragma once

#include <vector>

#include "sim/plan/plan.h"

namespace hilsense {

/// Some of a sensor's instances as a topic, which bears `number` unless they are all of them.
SensorPlan part_of(const SensorPlan& sensor, std::uint32_t first_instance, std::uint32_t count,
                   std::size_t number);

/// Adds the sensor to the plan as one or more topics. `endpoints` are indices into the plan's.
void add_topics(Section& section, const SensorPlan& sensor,
                const std::vector<std::size_t>& endpoints, Plan& plan);

}  // namespace hilsense

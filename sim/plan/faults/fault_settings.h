#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sim/formats/config/section.h"
#include "sim/plan/faults/fault.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// One item of `faults`. It begins no sooner than `earliest_ns` says for its target.
Fault read_fault(Section& section, const Plan& plan, std::span<const std::string> bus_messages,
                 const std::function<std::int64_t(const Fault&)>& earliest_ns = {});

/// An error at `key` if the frames that a delay keeps waiting would not fit in the queue.
void check_held_back(Section& section, std::string_view key, std::int64_t delay_ns,
                     const SensorPlan& sensor, const Plan& plan);

}  // namespace hilsense

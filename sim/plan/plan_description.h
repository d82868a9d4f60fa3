#pragma once

#include <hilsense/v1/run.pb.h>

#include "sim/plan/plan.h"

namespace hilsense {

/// All that does not depend on how the plan is run, but for `late_after_ns`.
v1::Describe describe_plan(const Plan& plan, double speed = 1);

/// Without its id.
v1::FaultInfo describe_fault(const Fault& fault);

}  // namespace hilsense

#include "sim/run/description.h"

#include "sim/base/os/clock_id.h"
#include "sim/plan/plan_description.h"

namespace hilsense {

v1::Describe describe(const Plan& plan, const RunOptions& options, const Backend& backend,
                      const std::vector<v1::EndpointInfo>& bound) {
  v1::Describe description = describe_plan(plan, options.speed);
  for (int i = 0; const SensorPlan& sensor : plan.sensors)
    description.mutable_topics(i++)->set_endpoint(bound[sensor.endpoint].endpoint());
  description.mutable_endpoints()->Add(bound.begin(), bound.end());
  if (options.duration_ns) description.set_duration_ns(*options.duration_ns);
  description.set_is_lockstep(options.is_lockstep);
  description.set_has_journal(plan.control.has_value());
  description.set_clock_id(clock_id());
  description.set_speed(options.speed);
  description.set_backend(backend.name());
  description.set_pacer(options.is_paced() ? std::string(backend.pacer_name()) : "none");
  return description;
}

}  // namespace hilsense

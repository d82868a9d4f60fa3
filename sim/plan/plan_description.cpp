#include "sim/plan/plan_description.h"

#include "sim/wire/schema.h"
#include "sim/wire/version.h"

namespace hilsense {
namespace {

void describe_sensor(const SensorPlan& sensor, double speed, v1::TopicInfo& info) {
  const Placement& placement = sensor.program.placement;
  info.set_topic(sensor.topic);
  info.set_type(sensor.type->name);
  info.set_message_type(sensor.type->message);
  info.set_rate_hz(placement.clock.rate().hz());
  info.set_rate_numerator(placement.clock.rate().samples);
  info.set_rate_denominator(placement.clock.rate().per_seconds);
  info.set_phase_ns(placement.clock.phase_ns());
  info.set_block(sensor.program.block);
  info.set_count(sensor.program.count);
  info.set_first_instance(sensor.program.first_instance);
  info.set_latency_ns(sensor.schedule.latency_ns);
  info.set_late_after_ns(sensor.release.lateness_limit_ns(speed));
  info.set_span_ns(sensor.schedule.span_ns);
  info.set_platform(sensor.platform);
  if (sensor.name != sensor.source) info.set_sensor(sensor.source);
  for (std::uint32_t i = 0; sensor.instance_names && i < sensor.program.count; ++i)
    info.add_instance_names(sensor.instance_names->at(sensor.program.first_instance + i));
  info.set_message_bytes(sensor.encoder.message_bytes());
  if (sensor.type->mounted) {
    for (const double value : to_array(placement.mount.position))
      info.mutable_mount()->add_position(value);
    for (const double value : to_array(placement.mount.rotation))
      info.mutable_mount()->add_orientation(value);
  }
  for (const ArrayLayout& layout : sensor.arrays) {
    v1::ArrayInfo& array = *info.add_arrays();
    array.set_name(layout.name);
    array.set_unit(layout.unit);
    array.set_axes(layout.axes);
  }
}

}  // namespace

v1::FaultInfo describe_fault(const Fault& fault) {
  v1::FaultInfo info;
  info.set_name(fault.name);
  if (fault.target == Fault::Target::sensor) info.set_sensor(fault.target_name);
  if (fault.target == Fault::Target::variable) info.set_variable(fault.target_name);
  if (fault.target == Fault::Target::message) info.set_message(fault.target_name);
  info.set_kind(std::string(fault.kind_name()));
  info.set_from_ns(fault.from_ns);
  if (fault.until_ns != never) info.set_until_ns(fault.until_ns);
  if (fault.every_ns > 0) {
    info.set_every_ns(fault.every_ns);
    info.set_duration_ns(fault.duration_ns);
  }
  if (fault.kind == Fault::Kind::delay) info.set_delay_ns(fault.time_ns);
  return info;
}

v1::Describe describe_plan(const Plan& plan, double speed) {
  v1::Describe description;
  for (const SensorPlan& sensor : plan.sensors)
    describe_sensor(sensor, speed, *description.add_topics());
  description.set_format_version(wire_format_version);
  description.set_schema(std::string(schema_bytes()));
  if (plan.start_time_unix_ns) description.set_start_time_unix_ns(*plan.start_time_unix_ns);
  description.set_seed(plan.seed);
  for (const std::string& name : plan.live_platforms) {
    if (!plan.platforms.at(name).plant.empty()) continue;
    v1::LivePlatform& platform = *description.add_live_platforms();
    platform.set_name(name);
    platform.set_members(plan.platforms.at(name).trajectory.fleet.members);
  }
  for (const VariablePlan& variable : plan.variables) {
    v1::VariableInfo& info = *description.add_variables();
    info.set_name(variable.name);
    info.set_unit(variable.unit);
    info.set_count(variable.count);
    info.set_is_writable(variable.is_live && variable.plant.empty());
    info.mutable_names()->Add(variable.names.begin(), variable.names.end());
  }
  for (const auto& entry : plan.faults) {
    for (const Fault& fault : entry.second)
      (*description.add_faults() = describe_fault(fault)).set_id(fault.id);
  }
  return description;
}

}  // namespace hilsense

#include "sim/plan/plan_description.h"

#include "sim/wire/schema.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/version.h"

namespace hilsense {
namespace {

void add_numbers(Vec3 vector, google::protobuf::RepeatedField<double>& numbers) {
  for (const double value : to_array(vector)) numbers.Add(value);
}

void describe_figures(const Figures& figures, v1::TopicInfo& info) {
  if (figures.min_range) info.mutable_figures()->set_min_range(*figures.min_range);
  if (figures.max_range) info.mutable_figures()->set_max_range(*figures.max_range);
  if (figures.field_of_view) info.mutable_figures()->set_field_of_view(*figures.field_of_view);
  if (figures.baseline) add_numbers(*figures.baseline, *info.mutable_figures()->mutable_baseline());
  if (figures.sweep) *info.mutable_figures()->mutable_sweep() = *figures.sweep;
  if (figures.stereo_baseline)
    info.mutable_figures()->set_stereo_baseline(*figures.stereo_baseline);
  if (figures.orientation_deviation) {
    add_numbers(*figures.orientation_deviation,
                *info.mutable_figures()->mutable_orientation_deviation());
  }
}

void describe_sensor(const SensorPlan& sensor, const Plan& plan, double speed,
                     v1::TopicInfo& info) {
  const Placement& placement = sensor.program.placement;
  info.set_topic(sensor.topic);
  info.set_may_duplicate(sensor.link.duplication > 0);
  info.set_file_order(static_cast<std::uint32_t>(plan.first_topics.at(sensor.source)));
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
  if (sensor.type->mounted) *info.mutable_mount() = mount_of(placement.mount);
  if (sensor.ros.ByteSizeLong() > 0) *info.mutable_ros() = sensor.ros;
  for (const ArrayLayout& layout : sensor.arrays) {
    v1::ArrayInfo& array = *info.add_arrays();
    array.set_name(layout.name);
    array.set_unit(layout.unit);
    array.set_axes(layout.axes);
    if (const auto noise = sensor.noise.find(layout.name); noise != sensor.noise.end()) {
      for (const NoiseFigures& axis : noise->second)
        array.add_deviation(axis.density * std::sqrt(info.rate_hz()));
    }
  }
  describe_figures(sensor.figures, info);
}

}  // namespace

v1::FaultInfo describe_fault(const Fault& fault) {
  v1::FaultInfo info;
  info.set_name(fault.name);
  if (fault.target == Fault::Target::sensor) info.set_sensor(fault.target_name);
  if (fault.target == Fault::Target::variable) info.set_variable(fault.target_name);
  if (fault.target == Fault::Target::message) info.set_message(fault.target_name);
  info.set_kind(std::string(fault.kind_name()));
  if (!fault.field.empty()) info.set_field(fault.field);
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
    describe_sensor(sensor, plan, speed, *description.add_topics());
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
  v1::Origin& origin = *description.mutable_origin();
  origin.set_latitude(plan.origin.latitude_deg);
  origin.set_longitude(plan.origin.longitude_deg);
  origin.set_altitude(plan.origin.altitude);
  origin.set_geoid_separation(plan.origin.geoid_separation);
  for (const PlantPlan& plant : plan.plants) {
    v1::PlantInfo& info = *description.add_plants();
    info.set_name(plant.name);
    info.set_type(plant.type);
    info.set_platform(plant.platform);
    info.set_commands(plant.commands);
    if (const auto ros = plan.ros_drives.find(plant.name); ros != plan.ros_drives.end())
      *info.mutable_ros() = ros->second;
  }
  description.mutable_ros_platforms()->Add(plan.ros_platforms.begin(), plan.ros_platforms.end());
  if (plan.scene_text) description.set_scene(*plan.scene_text);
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

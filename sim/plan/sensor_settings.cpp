// The settings that every sensor has, whatever its model.
#include "sim/plan/sensor_settings.h"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/noise.h"
#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/common_settings.h"
#include "sim/plan/names.h"
#include "sim/plan/presets.h"
#include "sim/plan/ros_names.h"
#include "sim/plan/sensor_topics.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

constexpr double most_instances = 16'000'000;
constexpr double most_samples_in_block = 16'000'000;
constexpr double longest_frame_s = 1e6;
constexpr std::size_t most_endpoints = 64;
constexpr std::size_t most_preset_values = 2'000'000;
constexpr Range delays{0, 1e8};

const SensorType* read_type(Section& sensor) {
  std::vector<std::string> names;
  for (const SensorType& type : sensor_types()) names.push_back(type.name);
  const auto index = sensor.choice({"type", "The sensor model"}, names, std::nullopt);
  sensor.require("type");
  return index ? &sensor_types()[*index] : nullptr;
}

void read_sampling(Section& sensor, SensorPlan& plan) {
  const auto rate =
      sensor.rate({"rate", "Sample rate, kept exact: 400, 5.5 Hz, 30000/1001", "Hz", {1e-6, 1e9}});
  sensor.require("rate");
  Program& program = plan.program;
  program.count = static_cast<std::uint32_t>(sensor.whole_number(
      {"count", "Number of instances, each with its own noise", "", {1, most_instances}},
      sensor.has("names") ? std::max<std::size_t>(sensor.find("names")->children.size(), 1) : 1));
  program.placement.instances_per_member = program.count;
  program.block = static_cast<std::uint32_t>(
      sensor.whole_number({"block", "Samples per frame", "", {1, most_samples_in_block}}, 1));
  program.placement.clock = {
      rate.value_or(Rate{1000, 1}),
      sensor.duration_ns({"phase", "Time of the first sample", "s", delays}, 0)};
  plan.schedule = {
      program.placement.clock, program.block,
      sensor.duration_ns(
          {"latency", "Delay from a frame's last sample to its deadline", "s", delays}, 0)};
  if (1 / plan.schedule.rate_hz() > longest_frame_s) {
    sensor.error("block", fmt::format("a frame may span {} s at most", longest_frame_s));
  }
}

std::size_t index_of_endpoint(Plan& plan, const std::string& address) {
  const auto found = std::ranges::find(plan.endpoints, address, &EndpointPlan::address);
  if (found != plan.endpoints.end())
    return static_cast<std::size_t>(found - plan.endpoints.begin());
  if (plan.endpoints.size() == most_endpoints)
    throw InputError(fmt::format("a run may have {} endpoints at most", most_endpoints));
  plan.endpoints.push_back({address, {}});
  return plan.endpoints.size() - 1;
}

/// Gives its endpoints.
std::vector<std::size_t> read_delivery(Section& sensor, SensorPlan& sensor_plan, Plan& plan) {
  std::vector<std::size_t> endpoints;
  sensor.custom_list({"publish",
                      "A separate endpoint for this sensor, with its own threads and queue; or a "
                      "list of endpoints to spread its instances over"},
                     "", [&](const Node& node) {
                       std::string address = endpoint_in(node);
                       endpoints.push_back(index_of_endpoint(plan, address));
                       return address;
                     });
  if (endpoints.empty()) endpoints.push_back(0);
  sensor_plan.release.late_after_ns =
      sensor.optional_duration_ns({"late_after",
                                   "A frame counts as late this long after its deadline; if "
                                   "absent, one frame period, but at least 5 ms",
                                   "s", positive});
  sensor_plan.release.overrun =
      static_cast<Overrun>(*sensor.choice({"overrun",
                                           "When a frame is late: send it anyway, drop it, or end "
                                           "the run; late frames are always counted"},
                                          {"late", "drop", "abort"}, 0));
  sensor_plan.stamps = StampClock::read(
      sensor.child({"clock", "Errors of the sensor's own clock, which gives `stamp_ns`"}));
  sensor_plan.link = Link::read(sensor.child(
      {"link", "A simulated link: latency, jitter, loss, duplication and reordering"}));
  return endpoints;
}

/// Each member of a fleet carries `count` instances of its own.
void put_on_platform(Section& sensor, SensorPlan& plan, const std::string& name,
                     Surroundings& surroundings) {
  Program& program = plan.program;
  plan.platform = name;
  program.placement.trajectory = find_platform(sensor, name, surroundings).value_or(Trajectory{});
  const double instances = 1.0 * program.count * program.placement.trajectory.fleet.members;
  if (instances > most_instances) {
    sensor.error("count",
                 fmt::format("the whole fleet would carry {} instances, and the limit is {}",
                             instances, most_instances));
  }
  program.count = static_cast<std::uint32_t>(std::min(instances, most_instances));
}

void read_placement(Section& sensor, SensorPlan& plan, Surroundings& surroundings) {
  const auto name =
      sensor.text({"platform", "The platform that carries it; if absent, it rests at the origin"});
  Section mount = sensor.child({"mount", "The sensor's pose on the platform"});
  plan.program.placement.mount = read_pose(mount, "the platform's frame: forward, left, up");
  if (plan.type != nullptr && !plan.type->mounted) {
    for (const char* key : {"platform", "mount"}) {
      if (sensor.has(key))
        sensor.error(key, "it has no effect: type " + plan.type->name + " senses no motion");
    }
    return;
  }
  if (name) put_on_platform(sensor, plan, *name, surroundings);
}

SensorPlan named(const std::string& name, const Plan& plan) {
  SensorPlan sensor;
  sensor.name = sensor.source = name;
  sensor.program.noise_key = sensor_noise_key(plan.seed, name);
  return sensor;
}

void give_names(SensorPlan& sensor, std::vector<std::string> names) {
  if (!names.empty())
    sensor.instance_names = std::make_shared<const std::vector<std::string>>(std::move(names));
}

bool sees_a_live_body(const SensorPlan& sensor, const Surroundings& surroundings) {
  return sensor.program.traces && surroundings.has_live_bodies;
}

void add_with_model(Section& section, SensorPlan sensor, const std::vector<std::size_t>& endpoints,
                    Surroundings& surroundings) {
  Plan& plan = surroundings.plan;
  Program& program = sensor.program;
  const auto platform = plan.platforms.find(sensor.platform);
  VariableAccess variables{plan.variables, plan.tables, program.count};
  if (sensor.type->name == "analog") sensor.fault_target = plan.fault_targets++;
  const Setup setup{sensor.schedule.clock.rate().hz(),
                    surroundings.world,
                    plan.tables,
                    sensor.noise,
                    sensor.readings,
                    variables,
                    sensor.figures,
                    surroundings.files,
                    platform == plan.platforms.end() ? nullptr : &platform->second,
                    program.noise_key,
                    sensor.fault_target.value_or(0)};
  const FrameFormat format = sensor.type->compile(section, setup, program);
  sensor.arrays = format.arrays;
  sensor.constants = format.constants;
  if (sensor.readings.empty()) sensor.readings = readings_of(sensor.arrays);
  sensor.schedule.span_ns = program.rays.layout.span_ns;
  sensor.release.period_ns = sensor.schedule.period_ns();
  sensor.source_count = program.count;
  sensor.is_live = program.placement.trajectory.is_live() || sees_a_live_body(sensor, surroundings);
  sensor.variables = variables.used;
  sensor.look_back_ns = variables.look_back_ns;
  for (const std::uint32_t variable : variables.used)
    sensor.is_live |= plan.variables[variable].is_live;

  add_topics(section, sensor, endpoints, plan);
}

}  // namespace

std::optional<Trajectory> find_platform(Section& section, const std::string& name,
                                        Surroundings& surroundings) {
  if (const auto platform = surroundings.plan.platforms.find(name);
      platform != surroundings.plan.platforms.end()) {
    surroundings.used_platforms.insert(name);
    return platform->second.trajectory;
  }
  std::vector<std::string> names;
  for (const auto& entry : surroundings.plan.platforms) names.push_back(printable(entry.first));
  section.error("platform", "there is no platform " + in_quotes(name) + suggestion(name, names));
  return std::nullopt;
}

void read_sensor(Section& sensor, Surroundings& surroundings) {
  SensorPlan result = named(sensor.name(), surroundings.plan);
  const std::optional<std::size_t> inherited = apply_preset(sensor);
  if (!inherited) return sensor.abandon();
  surroundings.preset_values += *inherited;
  if (surroundings.preset_values > most_preset_values)
    sensor.give_up(fmt::format("presets add over {} values", most_preset_values));
  result.type = read_type(sensor);
  read_sampling(sensor, result);
  read_placement(sensor, result, surroundings);
  result.ros = read_ros_names(sensor, result.type == nullptr || result.type->name == "range");
  give_names(result, read_instance_names(sensor, result.program.count));
  const std::vector<std::size_t> endpoints = read_delivery(sensor, result, surroundings.plan);
  if (result.type == nullptr) return sensor.abandon();
  add_with_model(sensor, std::move(result), endpoints, surroundings);
}

void add_truth(Section& platform, Rate rate, Surroundings& surroundings) {
  SensorPlan truth = named(std::string(topics::truth) + platform.name(), surroundings.plan);
  truth.type = &*std::ranges::find(sensor_types(), "truth", &SensorType::name);
  truth.schedule.clock = truth.program.placement.clock = {rate, 0};
  put_on_platform(platform, truth, platform.name(), surroundings);
  add_with_model(platform, std::move(truth), {0}, surroundings);
}

void add_variable_topic(Section& section, const VariablePlan& variable,
                        Surroundings& surroundings) {
  SensorPlan probe = named(variable.source_name(), surroundings.plan);
  probe.type = &variable_type();
  probe.schedule.clock = probe.program.placement.clock = {variable.rate.value_or(Rate{100, 1}), 0};
  probe.program.count = probe.program.placement.instances_per_member = variable.count;
  give_names(probe, variable.names);
  section.guard("", [&] { add_with_model(section, std::move(probe), {0}, surroundings); });
}

}  // namespace hilsense

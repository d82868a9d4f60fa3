// The settings that every sensor has, whatever its model.
#include "sim/plan/sensor_settings.h"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/noise.h"
#include "sim/config/common_settings.h"
#include "sim/errors.h"
#include "sim/faults/fault_settings.h"
#include "sim/plan/presets.h"
#include "sim/text/format.h"
#include "sim/text/strings.h"
#include "sim/wire/endpoint.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

constexpr double most_instances = 16'000'000;
constexpr double most_samples_in_block = 16'000'000;
constexpr double longest_frame_s = 1e6;
constexpr std::size_t largest_frame_bytes = 1'000'000'000;  // Protobuf's own limit is 2 GiB
constexpr std::size_t most_endpoints = 64;
constexpr std::size_t most_topics = 65'000;  // a recording holds 65,535, the reserved ones included
constexpr std::size_t most_preset_values = 2'000'000;
constexpr Range delays{0, 1e8};

/// Past a limit on the file as a whole, reading ends: each further sensor would only repeat it.
[[noreturn]] void refuse_at(const Section& section, const std::string& excess) {
  throw InputError(fmt::format("{}: with {}, {}", section.location_of("").text(),
                               in_quotes(section.name()), excess));
}

const SensorType* read_type(Section& sensor) {
  std::vector<std::string> names;
  for (const SensorType& type : sensor_types()) names.push_back(type.name);
  const auto index = sensor.choice({"type", "The model"}, names, std::nullopt);
  sensor.require("type");
  return index ? &sensor_types()[*index] : nullptr;
}

void read_sampling(Section& sensor, SensorPlan& plan) {
  const auto rate = sensor.rate(
      {"rate", "Samples a second, exactly: 400, 5.5 Hz, 30000/1001", "Hz", {1e-6, 1e9}});
  sensor.require("rate");
  Program& program = plan.program;
  program.count = static_cast<std::uint32_t>(sensor.whole_number(
      {"count", "Instances in each frame, each with its own noise", "", {1, most_instances}}, 1));
  program.site.instances_per_member = program.count;
  program.block = static_cast<std::uint32_t>(
      sensor.whole_number({"block", "Samples in each frame", "", {1, most_samples_in_block}}, 1));
  program.site.clock = {rate.value_or(Rate{1000, 1}),
                        sensor.duration_ns({"phase", "The time of sample 0", "s", delays}, 0)};
  plan.schedule = {program.site.clock, program.block,
                   sensor.duration_ns(
                       {"latency", "From a frame's last sample until it is due", "s", delays}, 0)};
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
                      "An endpoint of its own, with its own threads and queue; or a list, to "
                      "spread its instances over"},
                     "", [&](const Node& node) {
                       std::string address = endpoint_in(node);
                       endpoints.push_back(index_of_endpoint(plan, address));
                       return address;
                     });
  if (endpoints.empty()) endpoints.push_back(0);
  sensor_plan.release.late_after_ns = sensor.optional_duration_ns(
      {"late_after",
       "A frame is late this long after it is due; if absent, one frame period and at least 5 ms",
       "s", positive});
  sensor_plan.release.overrun = static_cast<Overrun>(*sensor.choice(
      {"overrun", "Send a late frame anyway, drop it, or end the run; it is always counted"},
      {"late", "drop", "abort"}, 0));
  sensor_plan.stamps =
      StampClock::read(sensor.child({"clock", "The sensor's own clock, which gives `stamp_ns`"}));
  sensor_plan.link = Link::read(sensor.child({"link", "What its frames meet on their way"}));
  return endpoints;
}

/// Each member of a fleet carries `count` instances of its own.
void put_on_platform(Section& sensor, SensorPlan& plan, const std::string& name,
                     Surroundings& surroundings) {
  Program& program = plan.program;
  plan.platform = name;
  program.site.trajectory = find_platform(sensor, name, surroundings).value_or(Trajectory{});
  const double instances = 1.0 * program.count * program.site.trajectory.fleet.members;
  if (instances > most_instances) {
    sensor.error("count",
                 fmt::format("the whole fleet would carry {} instances, and the limit is {}",
                             instances, most_instances));
  }
  program.count = static_cast<std::uint32_t>(std::min(instances, most_instances));
}

void read_placement(Section& sensor, SensorPlan& plan, Surroundings& surroundings) {
  const auto name = sensor.text({"platform", "What carries it; if absent, it rests at the origin"});
  Section mount = sensor.child({"mount", "Where it sits on the platform"});
  plan.program.site.mount = read_pose(mount, "the platform's frame: forward, left, up");
  if (plan.type != nullptr && !plan.type->mounted) {
    for (const char* key : {"platform", "mount"}) {
      if (sensor.has(key))
        sensor.error(key, "it has no effect: type " + plan.type->name + " senses no motion");
    }
    return;
  }
  if (name) put_on_platform(sensor, plan, *name, surroundings);
}

void check_frame_size(Section& sensor, const SensorPlan& sensor_plan, const Plan& plan) {
  const std::size_t bytes = sensor_plan.encoder.message_bytes();
  const char* remedy = sensor_plan.program.rays.exists() ? "its resolution" : "'count' or 'block'";
  if (bytes > largest_frame_bytes) {
    sensor.error("", fmt::format("a frame would take {}, and the limit is {}; lower {}",
                                 format_bytes(bytes), format_bytes(largest_frame_bytes), remedy));
  } else if (2 * (bytes + message_overhead_bytes) > plan.queue_bytes) {
    sensor.error(
        "", fmt::format(
                "a frame takes {}, and the queue of {} must hold two; raise 'queue', or lower {}",
                format_bytes(bytes), format_bytes(plan.queue_bytes), remedy));
  }
}

SensorPlan named(const std::string& name, const Plan& plan) {
  SensorPlan sensor;
  sensor.name = sensor.source = name;
  sensor.program.noise_key = sensor_noise_key(plan.seed, name);
  return sensor;
}

/// Splits the instances evenly into `parts` topics, and those evenly over the endpoints.
void add_topics(Section& section, const SensorPlan& sensor, std::uint64_t parts,
                const std::vector<std::size_t>& endpoints, Plan& plan) {
  if (plan.sensors.size() + parts > most_topics)
    refuse_at(section, fmt::format("there are over {} topics", most_topics));
  plan.first_topics[sensor.source] = plan.sensors.size();
  for (std::uint64_t i = 0; i < parts; ++i) {
    const auto first = static_cast<std::uint32_t>(i * sensor.source_count / parts);
    const auto end = static_cast<std::uint32_t>((i + 1) * sensor.source_count / parts);
    SensorPlan part = part_of(sensor, first, end - first, i);
    part.endpoint = endpoints[i * endpoints.size() / parts];
    if (i + 1 == parts) {
      check_frame_size(section, part, plan);
      check_held_back(section, "link", part.link.latency_ns + 4 * part.link.jitter_ns, part, plan);
    }
    plan.endpoints[part.endpoint].sensors.push_back(plan.sensors.size());
    plan.sensors.push_back(std::move(part));
  }
}

bool sees_a_live_body(const SensorPlan& sensor, const Surroundings& surroundings) {
  return sensor.program.traces && surroundings.has_live_bodies;
}

void add_with_model(Section& section, SensorPlan sensor, const std::vector<std::size_t>& endpoints,
                    Surroundings& surroundings) {
  constexpr std::uint32_t most_ray_topics = 10'000;
  Plan& plan = surroundings.plan;
  Program& program = sensor.program;
  const Setup setup{sensor.schedule.clock.rate().hz(), surroundings.world, plan.tables,
                    sensor.noise, sensor.readings};
  const FrameFormat format = sensor.type->compile(section, setup, program);
  sensor.arrays = format.arrays;
  sensor.constants = format.constants;
  if (sensor.readings.empty()) sensor.readings = readings_of(sensor.arrays);
  sensor.schedule.span_ns = program.rays.layout.span_ns;
  sensor.release.period_ns = sensor.schedule.period_ns();
  sensor.source_count = program.count;
  sensor.is_live = program.site.trajectory.is_live() || sees_a_live_body(sensor, surroundings);

  if (endpoints.size() > program.count)
    return section.error("publish", "it names more endpoints than the sensor has instances");
  if (!program.rays.exists()) return add_topics(section, sensor, endpoints.size(), endpoints, plan);
  // A ray model's frame holds one sample of one instance, so each instance has a topic of its own.
  if (program.block > 1)
    return section.error("block", "a frame of type " + sensor.type->name + " holds one sample");
  if (program.count > most_ray_topics) {
    return section.error("count",
                         fmt::format("each of its {} instances is a topic, and the limit is {}",
                                     program.count, most_ray_topics));
  }
  add_topics(section, sensor, program.count, endpoints, plan);
}

}  // namespace

SensorPlan part_of(const SensorPlan& sensor, std::uint32_t first_instance, std::uint32_t count,
                   std::size_t number) {
  SensorPlan part = sensor;
  part.name = sensor.source + (count < sensor.source_count ? "/" + std::to_string(number) : "");
  part.release.topic = part.topic = part.name + "/";
  Program& program = part.program;
  program.first_instance = first_instance;
  program.count = count;
  if (!program.rays.exists()) program.frame_bytes = lay_out(part.arrays, program);
  part.encoder = FrameEncoder(part.type->message, {part.arrays, part.constants}, program);
  return part;
}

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
    refuse_at(sensor, fmt::format("presets add over {} values", most_preset_values));
  result.type = read_type(sensor);
  read_sampling(sensor, result);
  read_placement(sensor, result, surroundings);
  const std::vector<std::size_t> endpoints = read_delivery(sensor, result, surroundings.plan);
  if (result.type == nullptr) return sensor.abandon();
  add_with_model(sensor, std::move(result), endpoints, surroundings);
}

void add_truth(Section& platform, Rate rate, Surroundings& surroundings) {
  SensorPlan truth = named(std::string(topics::truth) + platform.name(), surroundings.plan);
  truth.type = &*std::ranges::find(sensor_types(), "truth", &SensorType::name);
  truth.schedule.clock = truth.program.site.clock = {rate, 0};
  put_on_platform(platform, truth, platform.name(), surroundings);
  add_with_model(platform, std::move(truth), {0}, surroundings);
}

}  // namespace hilsense

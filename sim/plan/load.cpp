#include "sim/plan/load.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/warnings.h"
#include "sim/formats/paths/track.h"
#include "sim/plan/faults/fault_settings.h"
#include "sim/plan/names.h"
#include "sim/plan/sensor_settings.h"
#include "sim/wire/address.h"

namespace hilsense {
namespace {

std::vector<Section> read_platforms(Section& root, World& world, Plan& plan) {
  std::vector<Section> platforms =
      root.named({"platforms", "Rigid bodies that carry sensors, by name"});
  TrackFiles files;
  for (Section& platform : platforms) {
    check_name(platform);
    Platform& read = plan.platforms[platform.name()] =
        read_platform(platform, world, files, plan.tables);
    read.trajectory.platform = static_cast<std::uint32_t>(plan.platforms.size());
    if (read.stop_ns) plan.end_ns = std::min(*read.stop_ns, plan.end_ns.value_or(*read.stop_ns));
  }
  root.guard("platforms", [&] { number_live_platforms(plan.platforms); });
  return platforms;
}

void add_truth_topics(std::vector<Section>& platforms, Surroundings& surroundings, PlanUse use) {
  std::vector<Section> published;
  for (Section& platform : platforms) {
    const std::optional<Rate> rate = surroundings.plan.platforms.at(platform.name()).truth_rate;
    if (!rate) continue;
    add_truth(platform, *rate, surroundings);
    published.push_back(platform);
  }
  if (use == PlanUse::publishing) check_prefixes(published);
}

void read_run_settings(Section& root, Plan& plan) {
  root.whole_number({"version", "Version of the rate file format", "", {1, 1}}, 1);
  plan.seed = root.whole_number({"seed", "Random seed; the same seed gives the same noise"}, 0);
  std::string& address = plan.endpoints.emplace_back().address = default_endpoint;
  root.custom({"publish", "Endpoint to publish on: tcp://HOST:PORT or ipc://PATH"}, address,
              [&](const Node& node) { return address = endpoint_in(node); });
  root.custom(
      {"control", "Endpoint for control requests and live state; if absent, none is opened"}, "",
      [&](const Node& node) { return plan.control.emplace(endpoint_in(node)); });
  plan.security = Security::read(root, plan.control);
  plan.tuning = read_tuning(root.child(
      {"tuning", "Real-time tuning: spinning, CPU affinity, priority and memory locking"}));
  plan.queue_bytes = static_cast<std::uint64_t>(root.number(
      {"queue",
       "Size of each endpoint's send queue, which holds frames for a subscriber that falls behind",
       "B",
       {1e3, 1e12}},
      256e6));
  plan.look_ahead_ns = root.duration_ns(
      {"look_ahead",
       "How long before its deadline, in real time, a frame should be computed and ready",
       "s",
       {0, 1}},
      10 * millisecond);
}

void read_faults(Section& root, const std::vector<Section>& sensors, Surroundings& surroundings) {
  Plan& plan = surroundings.plan;
  std::set<std::string> broken;  // they have their own errors, and their faults cannot be judged
  for (const Section& sensor : sensors) {
    if (!plan.first_topics.contains(sensor.name())) broken.insert(sensor.name());
  }
  for (Section& section :
       root.items({"faults", "List of faults to inject, each with its time window"})) {
    if (section.has("sensor") && broken.contains(section.find("sensor")->scalar)) {
      section.abandon();
      continue;
    }
    Fault fault = read_fault(section, plan);
    if (fault.ghost) surroundings.used_platforms.insert(section.find("platform")->scalar);
    fault.id = plan.fault_count++;
    plan.faults[fault.sensor].push_back(std::move(fault));
  }
}

std::size_t largest_message_bytes(const EndpointPlan& endpoint, const Plan& plan) {
  std::size_t largest = 0;
  for (const std::size_t index : endpoint.sensors)
    largest = std::max(largest, plan.sensors[index].encoder.message_bytes());
  return largest;
}

void size_queue(EndpointPlan& endpoint, const Plan& plan, Section& root) {
  constexpr double comfortable_s = 0.05;
  double frames_per_s = 0;
  for (const std::size_t index : endpoint.sensors)
    frames_per_s += plan.sensors[index].schedule.rate_hz();
  endpoint.queue_messages = queue_messages_for(endpoint, plan);
  const auto messages = static_cast<std::size_t>(endpoint.queue_messages);
  if (endpoint.queue_messages < frames_per_s * comfortable_s ||
      messages < 2 * endpoint.sensors.size()) {
    root.warn("queue", fmt::format("{} queues only {} frames ({}) for a socket, because its "
                                   "largest takes {}; raise 'queue', or "
                                   "give that sensor its own 'publish'",
                                   endpoint.address, messages,
                                   format_duration(1e9 * endpoint.queue_messages / frames_per_s),
                                   format_bytes(largest_message_bytes(endpoint, plan))));
  }
}

}  // namespace

int queue_messages_for(const EndpointPlan& endpoint, const Plan& plan) {
  const std::uint64_t messages =
      plan.queue_bytes / (largest_message_bytes(endpoint, plan) + message_overhead_bytes);
  return static_cast<int>(std::min<std::uint64_t>(messages, INT32_MAX / 2));
}

Plan read_plan(const Node& document, Reader& reader, PlanUse use) {
  Plan plan;
  std::set<std::string> warned;  // several sensors may name one file
  const WarningHandler keep_warnings([&](const std::string& warning) {
    if (warned.insert(warning).second) plan.warnings.push_back(warning);
  });
  Section root = reader.root(document);
  read_run_settings(root, plan);
  if (use == PlanUse::exporting) plan.queue_bytes = UINT64_MAX;
  Surroundings surroundings{plan,
                            World(root.child({"world", "The environment that all sensors share"}))};
  std::vector<Section> platforms = read_platforms(root, surroundings.world, plan);
  surroundings.world.load_scene(
      [&](Section& item, const std::string& name) {
        const std::optional<Trajectory> trajectory = find_platform(item, name, surroundings);
        surroundings.has_live_bodies |= trajectory && trajectory->is_live();
        if (trajectory) plan.platforms.at(name).is_in_scene = true;
        return trajectory;
      },
      plan.tables, plan.geometry);

  std::vector<Section> sensors =
      root.named({"sensors", "Sensors by name; each publishes the topic `name/`"});
  root.require("sensors");
  if (sensors.empty() && root.has("sensors")) root.error("sensors", "it names no sensor");
  check_sensor_names(sensors);
  plan.sensors.reserve(sensors.size());
  for (Section& sensor : sensors) read_sensor(sensor, surroundings);
  add_truth_topics(platforms, surroundings, use);
  read_faults(root, sensors, surroundings);
  if (root.documenting()) return plan;

  for (EndpointPlan& endpoint : plan.endpoints) size_queue(endpoint, plan, root);
  for (Section& platform : platforms) {
    if (!surroundings.used_platforms.contains(platform.name())) {
      platform.warn("", "no sensor uses it");
    } else if (plan.platforms.at(platform.name()).trajectory.is_live()) {
      plan.live_platforms.push_back(platform.name());
    }
  }
  surroundings.world.warn_of_unused_entries();
  reader.finish();

  plan.start_time_unix_ns = surroundings.world.start_time_unix_ns();
  plan.notes = reader.notes();
  for (const Declaration& setting : reader.declarations()) {
    if (!setting.is_section) plan.resolved.push_back(setting.path() + ": " + setting.value);
  }
  return plan;
}

Plan read_plan(const Node& document, PlanUse use) {
  Reader reader;
  return read_plan(document, reader, use);
}

Node load_rate_file(const std::filesystem::path& path, const std::vector<Override>& overrides) {
  Node document = load_yaml(path);
  for (const Override& change : overrides)
    apply_override(document, change.assignment, change.option);
  return document;
}

}  // namespace hilsense

#include "sim/plan/load.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/plan/faults/fault_settings.h"
#include "sim/plan/live_history.h"
#include "sim/plan/names.h"
#include "sim/plan/plan_description.h"
#include "sim/plan/plants/plant_settings.h"
#include "sim/plan/ros_names.h"
#include "sim/plan/scene/scene_text.h"
#include "sim/plan/sensor_settings.h"
#include "sim/plan/stereo.h"
#include "sim/plan/variables/variable_settings.h"
#include "sim/wire/address.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

/// Those whose truth a value below this node names.
void find_watched_platforms(const Node* node, std::set<std::string, std::less<>>& names) {
  if (node == nullptr) return;
  if (const std::string_view text = trimmed(node->scalar); text.starts_with(topics::truth))
    names.emplace(Subscripted(split(text, '.')[0].substr(topics::truth.size())).name);
  for (const Node& child : node->children) find_watched_platforms(&child, names);
}

std::vector<Section> read_platforms(Section& root, Surroundings& surroundings) {
  Plan& plan = surroundings.plan;
  std::vector<Section> platforms =
      root.named({"platforms", "Rigid bodies that carry sensors, by name"});
  const std::set<std::string> moved = platforms_of_plants(root);
  std::set<std::string, std::less<>> watched(moved.begin(), moved.end());
  for (const char* key : {"expect", "bridges"}) find_watched_platforms(root.find(key), watched);
  for (Section& platform : platforms) {
    check_name(platform);
    Platform& read = plan.platforms[platform.name()] =
        read_platform(platform, surroundings.world, surroundings.files, plan.tables,
                      moved.contains(platform.name()));
    if (auto ros = read_ros_platform(platform)) plan.ros_platforms.push_back(std::move(*ros));
    if (!read.truth_rate && watched.contains(platform.name())) read.truth_rate = Rate{100, 1};
    read.trajectory.platform = static_cast<std::uint32_t>(plan.platforms.size());
    if (read.stop_ns) plan.end_ns = std::min(*read.stop_ns, plan.end_ns.value_or(*read.stop_ns));
  }
  root.guard("platforms", [&] { number_live_platforms(plan.platforms, plan.live_inputs); });
  return platforms;
}

void load_scene(const Section& root, Surroundings& surroundings) {
  Plan& plan = surroundings.plan;
  plan.scene = surroundings.world.load_scene(
      [&](Section& item, const std::string& name) {
        const std::optional<Trajectory> trajectory = find_platform(item, name, surroundings);
        surroundings.has_live_bodies |= trajectory && trajectory->is_live();
        if (trajectory) plan.platforms.at(name).is_in_scene = true;
        return trajectory;
      },
      plan.tables, plan.geometry);
  plan.scene_text = scene_text(root.has("world") ? root.find("world")->find("scene") : nullptr);
  for (const auto& finish : surroundings.after_scene) finish();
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
  root.file({"extends", "Another rate file, which gives every setting that this one lacks"});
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

void read_faults(Section& root, const std::set<std::string>& broken, bool knows_messages,
                 Surroundings& surroundings) {
  Plan& plan = surroundings.plan;
  std::size_t input_faults = 0;
  for (Section& section :
       root.items({"faults", "List of faults to inject, each with its time window"})) {
    if ((section.has("sensor") && broken.contains(section.find("sensor")->scalar)) ||
        (section.has("message") && !knows_messages)) {
      section.abandon();
      continue;
    }
    Fault fault = read_fault(section, plan, plan.bus_messages);
    if (fault.ghost) surroundings.used_platforms.insert(section.find("platform")->scalar);
    if (fault.input_target && (input_faults += fault.instances.size()) > most_input_faults) {
      section.error("", fmt::format("variables and 'before_adc' have over {} faults in all",
                                    most_input_faults));
    }
    fault.id = plan.fault_count++;
    plan.faults[fault.sensor].push_back(std::move(fault));
  }
}

/// Bridges, faults and expectations, which all refer to what came before them.
void read_loop(Section& root, const std::vector<Section>& sensors, const BridgeReader& read_bridges,
               Surroundings& surroundings) {
  Plan& plan = surroundings.plan;
  std::set<std::string> broken;  // they have their own errors, so nothing can refer to them
  for (const Section& sensor : sensors) {
    if (!root.documenting() && !plan.first_topics.contains(sensor.name()))
      broken.insert(sensor.name());
  }
  std::vector<Section> bridges =
      root.named({"bridges", "Device protocols that `run` and `test` start and end, by name"});
  const bool reads_bridges = read_bridges && broken.empty();
  if (reads_bridges && !bridges.empty()) {
    plan.bus_messages = read_bridges(bridges, describe_plan(plan));
  } else {
    for (Section& bridge : bridges) bridge.abandon();
  }
  read_faults(root, broken, reads_bridges || bridges.empty(), surroundings);
  std::vector<Section> expectations =
      root.items({"expect", "List of limits on values, which `hilsense test` judges"});
  if (!broken.empty()) {
    for (Section& section : expectations) section.abandon();
  } else if (!expectations.empty()) {
    plan.expectations = read_expectations(expectations, describe_plan(plan));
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

Plan read_plan(const Node& document, Reader& reader, PlanUse use,
               const BridgeReader& read_bridges) {
  Plan plan;
  std::set<std::string> warned;  // several sensors may name one file
  const WarningHandler keep_warnings([&](const std::string& warning) {
    if (warned.insert(warning).second) plan.warnings.push_back(warning);
  });
  Section root = reader.root(document);
  read_run_settings(root, plan);
  if (use == PlanUse::exporting) plan.queue_bytes = UINT64_MAX;
  Surroundings surroundings{
      plan, World(root.child({"world", "The environment that all sensors share"}), plan.seed,
                  plan.tables)};
  imply_variables(root);
  std::vector<Section> variables = read_variables(root, surroundings.files, plan);
  std::vector<Section> platforms = read_platforms(root, surroundings);
  read_plants(root, surroundings);
  load_scene(root, surroundings);

  std::vector<Section> sensors =
      root.named({"sensors", "Sensors by name; each publishes the topic `name/`"});
  const bool has_other_topics = root.has("variables") || root.has("plants") || root.documenting();
  if (!has_other_topics) root.require("sensors");
  if (sensors.empty() && root.has("sensors") && !has_other_topics)
    root.error("sensors", "it names no sensor");
  check_sensor_names(sensors, !variables.empty());
  plan.sensors.reserve(sensors.size());
  for (Section& sensor : sensors) read_sensor(sensor, surroundings);
  for (Section& sensor : sensors) pair_with_left_camera(sensor, plan);
  add_truth_topics(platforms, surroundings, use);
  for (std::size_t i = 0; i < variables.size() && !root.documenting(); ++i) {
    if (plan.variables[i].has_topic)
      add_variable_topic(variables[i], plan.variables[i], surroundings);
  }
  root.guard("variables", [&] { size_live_history(plan); });
  read_loop(root, sensors, read_bridges, surroundings);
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
  if (plan.sensors.empty())
    throw InputError(document.location.source_name() + ": it has no sensor or variable to publish");

  plan.origin = surroundings.world.origin();
  plan.start_time_unix_ns = surroundings.world.start_time_unix_ns();
  plan.notes = reader.notes();
  for (const Declaration& setting : reader.declarations()) {
    if (!setting.is_section) plan.resolved.push_back(setting.path() + ": " + setting.value);
  }
  return plan;
}

Plan read_plan(const Node& document, PlanUse use, const BridgeReader& read_bridges) {
  Reader reader;
  return read_plan(document, reader, use, read_bridges);
}

Node extended(Node document) {
  constexpr int most_bases = 8;
  const Node* named = document.find("extends");
  Node name = named != nullptr ? *named : Node{};
  for (int bases = 0; name.kind == Node::Kind::scalar; ++bases) {
    Node base;
    try {
      if (bases == most_bases)
        throw InputError(fmt::format("it makes a circle, or a chain of over {} files", most_bases));
      base = load_yaml(path_in(name));
      if (base.kind != Node::Kind::map) throw InputError("that is no rate file");
    } catch (const InputError& problem) {
      throw InputError(fmt::format("{}: extends: {}", name.location.text(), problem.what()));
    }
    named = base.find("extends");
    name = named != nullptr ? *named : Node{};
    merge_beneath(document, std::move(base));
  }
  return document;
}

Node load_rate_file(const std::filesystem::path& path, const std::vector<Override>& overrides) {
  Node document = extended(load_yaml(path));
  for (const Override& change : overrides)
    apply_override(document, change.assignment, change.option);
  return document;
}

}  // namespace hilsense

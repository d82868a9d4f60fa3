#include "sim/tools/record/replay.h"

#include "kernels/host/host_clock.h"
#include "sim/base/os/clock_id.h"
#include "sim/plan/plan.h"
#include "sim/wire/version.h"

namespace hilsense::recording {
namespace {

constexpr std::size_t queue_bytes = 256'000'000;  // as a rate file's by default

/// The topics of one endpoint, by their places in the description.
struct Group {
  std::string endpoint;
  std::vector<int> topics{};
};

std::vector<Group> group_topics(const v1::Describe& description,
                                std::vector<Destination> destinations) {
  std::vector<Group> groups;
  for (const Destination& destination : destinations) {
    if (std::ranges::count(groups, destination.endpoint, &Group::endpoint) == 0)
      groups.push_back({destination.endpoint});
  }
  std::ranges::stable_sort(destinations, std::greater{}, &Destination::prefix);  // longest first
  for (int i = 0; i < description.topics_size(); ++i) {
    const auto chosen = std::ranges::find_if(destinations, [&](const Destination& destination) {
      return description.topics(i).topic().starts_with(destination.prefix);
    });
    std::ranges::find(groups, chosen->endpoint, &Group::endpoint)->topics.push_back(i);
  }
  return groups;
}

/// A limit on lateness that the rate file set still holds. The default follows the new speed.
ReleaseRule rule_of(const Recording& recording, int topic) {
  const v1::TopicInfo& info = recording.description().topics(topic);
  ReleaseRule rule{info.topic(), recording.schedule(static_cast<std::size_t>(topic)).period_ns()};
  if (info.late_after_ns() != rule.lateness_limit_ns(recording.description().speed()))
    rule.late_after_ns = std::clamp<std::int64_t>(info.late_after_ns(), 0, most_time_ns);
  rule.message_bytes = std::min<std::uint64_t>(info.message_bytes(), most_frame_bytes);
  rule.samples = std::min<std::uint64_t>(info.block(), rule.message_bytes);
  return rule;
}

int queue_messages(const v1::Describe& description, const Group& group) {
  std::uint64_t largest = 0;
  for (const int topic : group.topics)
    largest = std::max(largest, description.topics(topic).message_bytes());
  return std::max(2, static_cast<int>(static_cast<double>(queue_bytes) /
                                      (static_cast<double>(largest) + message_overhead_bytes)));
}

/// Keeps what the recording says of its sensors, and nothing of how they were published.
v1::Describe describe(const v1::Describe& recorded, const Playlist& playlist,
                      const RunOptions& options) {
  v1::Describe description;
  *description.mutable_topics() = recorded.topics();
  description.set_format_version(wire_format_version);
  description.set_schema(recorded.schema());
  description.set_seed(recorded.seed());
  *description.mutable_variables() = recorded.variables();
  for (v1::VariableInfo& variable : *description.mutable_variables()) variable.clear_is_writable();
  *description.mutable_plants() = recorded.plants();
  *description.mutable_ros_platforms() = recorded.ros_platforms();
  if (recorded.has_scene()) description.set_scene(recorded.scene());
  description.set_start_time_unix_ns(recorded.start_time_unix_ns());
  if (playlist.ends_ns()) description.set_duration_ns(*playlist.ends_ns());
  description.set_clock_id(clock_id());
  description.set_speed(options.speed);
  description.set_backend("replay");
  description.set_pacer(options.is_paced() ? "host" : "none");
  return description;
}

}  // namespace

Replay::Replay(const Recording& recording, Playlist& playlist,
               const std::vector<Destination>& destinations, const RunOptions& options,
               const std::atomic<bool>& interrupted)
    : run_{options, interrupted, group_topics(recording.description(), destinations).size()},
      schema_(recording.description().schema()),
      broadcast_(run_),
      description_(describe(recording.description(), playlist, options)) {
  std::vector<Route> routes(static_cast<std::size_t>(description_.topics_size()));
  std::vector<FrameQueue*> queues;
  for (const Group& group : group_topics(description_, destinations)) {
    std::vector<ReleaseRule> rules(group.topics.size());
    std::ranges::transform(group.topics, rules.begin(),
                           [&](int topic) { return rule_of(recording, topic); });
    const int messages = queue_messages(description_, group);
    Endpoint& sender = broadcast_.add_endpoint(
        {{.endpoint = group.endpoint, .queue_messages = messages}, queue_bytes}, rules);
    queues.push_back(&sender.add_queue());
    *description_.add_endpoints() = sender.info();
    for (std::uint32_t i = 0; i < rules.size(); ++i) {
      v1::TopicInfo& info = *description_.mutable_topics(group.topics[i]);
      routes[static_cast<std::size_t>(group.topics[i])] = {queues.back(), i, &sender,
                                                           &schema_.type(info.message_type())};
      info.set_endpoint(sender.address());
      info.set_late_after_ns(rules[i].lateness_limit_ns(options.speed));
    }
  }
  player_.emplace(playlist, run_, broadcast_, routes, queues);
  // To a client, a replay that begins later is a run that it joins after time zero. The exact
  // instant follows at the start.
  if (playlist.begins_ns() > 0)
    description_.set_time_zero_ns(host_now_ns() + (options.is_paced() ? player_->lead_ns() : 0));
}

}  // namespace hilsense::recording

#include "sim/bridges/ros2/graph.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/bridges/ros2/messages/translation.h"
#include "sim/wire/ros_topic.h"

namespace hilsense::bridges::ros2 {

Graph Graph::read(Network network, Section& section, const v1::Describe& run) {
  const Translation translation(run, most_dds_topics);
  translation.raise_warnings();
  Graph graph{std::move(network), {}, ""};
  for (const auto& [topic, variable] : translation.commands()) {
    const VariableElements target = find_variable(variable, run);
    if (target.variable.is_writable()) graph.receipts[topic] = target;
  }
  section.entries({"receive", ""}, [&](const hilsense::Node& entry) {
    const std::string topic = entry.key.substr(entry.key.starts_with('/') ? 1 : 0);
    if (!is_ros_topic(topic))
      throw InputError(in_quotes(entry.key) + " is no ROS name; " + std::string(ros_topic_rule));
    graph.receipts[topic] = find_writable_variable(scalar_of(entry), run);
    return entry.scalar;
  });
  graph.summary = fmt::format(
      "{} topics on domain {}, on {}", translation.topics().size(), graph.network.domain,
      graph.network.interface.empty() ? "loopback" : graph.network.interface);
  for (const auto& [topic, target] : graph.receipts)
    graph.summary += fmt::format("; /{} writes {}", topic, printable(target.variable.name()));
  return graph;
}

}  // namespace hilsense::bridges::ros2

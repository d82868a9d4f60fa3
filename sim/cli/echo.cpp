#include <algorithm>

#include <fmt/core.h>

#include "sim/base/os/stop_signal.h"
#include "sim/base/text/strings.h"
#include "sim/cli/commands.h"
#include "sim/cli/shared_options.h"
#include "sim/tools/json.h"
#include "sim/wire/schema.h"
#include "sim/wire/topics.h"

namespace hilsense::cli {
namespace {

using MessageTypes = std::map<std::string, std::string, std::less<>>;  // by topic

/// Throws if no topic begins with `prefix`.
MessageTypes matching_topics(const v1::Describe& description, const std::string& prefix) {
  MessageTypes types{{std::string(topics::describe), "hilsense.v1.Describe"},
                     {std::string(topics::stats), "hilsense.v1.Stats"},
                     {std::string(topics::end), "hilsense.v1.End"}};
  for (const v1::TopicInfo& info : description.topics()) types[info.topic()] = info.message_type();
  std::vector<std::string> names;
  for (const auto& entry : types) names.push_back(printable(entry.first));
  std::erase_if(types, [&](const auto& entry) { return !entry.first.starts_with(prefix); });
  if (types.empty())
    throw InputError("there is no topic " + in_quotes(prefix) + suggestion(prefix, names));
  return types;
}

int echo(const Arguments& arguments) {
  std::string prefix = arguments.operands[0];
  if (!prefix.empty() && !prefix.ends_with('/')) prefix += '/';
  std::int64_t remaining = arguments.whole_number("count", 1, INT64_MAX).value_or(INT64_MAX);
  const ConnectOptions connection = read_connect_options(arguments);
  const std::atomic<bool>& stop = stop_signal();
  const v1::Describe description = discover(connection, stop);
  const MessageTypes types = matching_topics(description, prefix);
  const Schema schema(description.schema());

  Subscriber subscriber(connection, description, {prefix});
  while (remaining > 0 && !stop && !subscriber.is_over()) {
    const std::optional<Delivery> delivery = subscriber.receive();
    const auto type = delivery ? types.find(delivery->topic) : types.end();
    if (!delivery || type == types.end()) continue;
    print(to_json_line(delivery->topic, *schema.parse(type->second, delivery->bytes)));
    --remaining;
  }
  for (int index = 0; const LossCounter& count : subscriber.counts()) {
    const std::string& topic = description.topics(index++).topic();
    if (count.lost() > 0)
      tell(fmt::format("warning: {} frames of {} were lost", count.lost(), printable(topic)));
  }
  subscriber.throw_if_run_failed();
  return success;
}

}  // namespace

Command echo_command() {
  return {"echo",
          "TOPIC",
          "Print a topic's frames, or those of all topics under it, as JSON Lines",
          "hilsense echo car/imu --count 5",
          Options{{"count", "N", "Stop after N frames"}} + client_options(),
          echo};
}

}  // namespace hilsense::cli

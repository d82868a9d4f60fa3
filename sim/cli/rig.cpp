#include "sim/cli/rig.h"

#include "sim/base/text/strings.h"
#include "sim/cli/shared_options.h"
#include "sim/plan/names.h"

namespace hilsense::cli {
namespace {

/// Each key is an option of `bridge`, with `_` for `-`.
Arguments arguments_in(Section& section) {
  Arguments arguments;
  for (const Option& option : protocol_options()) {
    const Setting setting{
        replaced(option.name, "-", "_"),
        replaced(replaced(option.help, "by default", "if absent,"), "By default", "If absent")};
    const auto take = [&](const Node& node) {
      return printable(arguments.options[option.name].emplace_back(
          option.value == "F" ? path_in(node).string() : node.scalar));
    };
    if (option.value.empty()) {
      if (section.flag(setting, false)) arguments.options[option.name];
    } else if (option.repeats) {
      section.custom_list(setting, "", take);
    } else {
      section.custom(setting, "", take);
    }
  }
  return arguments;
}

/// Reports a problem with an option at its key, and in the file's own spelling.
void report_at_key(Section& section, std::string cause) {
  std::string key;
  for (const Option& option : protocol_options()) {
    const std::string own = replaced(option.name, "-", "_");
    const std::string flag = "--" + option.name;
    const std::string lead = flag + ": ";
    if (cause.starts_with(lead) || cause.starts_with(flag + " ")) key = own;
    cause = replaced(replaced(cause, lead, ""), flag, in_quotes(own));
  }
  section.error(key, cause);
}

std::optional<RigBridge> read_bridge(Section& section, const v1::Describe& run) {
  check_name(section);
  std::vector<std::string> names(protocols().size());
  std::ranges::transform(protocols(), names.begin(), &Protocol::name);
  const auto chosen = section.choice({"protocol", "What it speaks"}, names, std::nullopt);
  section.require("protocol");
  const Arguments arguments = arguments_in(section);
  if (section.documenting()) protocols().back().bind(arguments, section, run);
  if (!chosen) {
    section.abandon();
    return std::nullopt;
  }
  try {
    const Protocol& protocol = protocols()[*chosen];
    refuse_foreign_options(arguments, protocol.name);
    const auto flag = [&](const std::string& option) {
      return section.has(replaced(option, "-", "_")) ? std::optional(arguments.has(option))
                                                     : std::nullopt;
    };
    return RigBridge{protocol.bind(arguments, section, run),
                     section.name(),
                     protocol.name,
                     section.location_of("to").text() + ": bridges." + section.name(),
                     protocol.uses_control,
                     flag("wait-for-peer"),
                     flag("strict")};
  } catch (const InputError& problem) {
    report_at_key(section, problem.what());
    section.abandon();
    return std::nullopt;
  }
}

bool share_controls(const RigBridge& one, const RigBridge& other) {
  const auto& a = one.controls;
  const auto& b = other.controls;
  return a && b && a->variable.name() == b->variable.name() && a->first < b->first + b->count &&
         b->first < a->first + a->count;
}

}  // namespace

BridgeReader bridge_reader(std::vector<RigBridge>& read) {
  return [&read](std::vector<Section>& sections, const v1::Describe& run) {
    constexpr std::size_t most_bridges = 64;
    std::vector<std::string> messages;
    for (Section& section : sections) {
      if (read.size() == most_bridges)
        section.give_up("there are over " + std::to_string(most_bridges) + " bridges");
      if (std::optional<RigBridge> bridge = read_bridge(section, run)) {
        for (const RigBridge& other : read) {
          if (!share_controls(*bridge, other)) continue;
          section.error("", "the bridge " + other.name + " also writes " +
                                other.controls->variable.name() +
                                "; give each its own 'imu' or 'controls'");
        }
        std::ranges::copy(bridge->bus_messages, std::back_inserter(messages));
        read.push_back(std::move(*bridge));
      }
    }
    return messages;
  };
}

Rig::Rig(const Arguments& arguments)
    : plan(plan_from(read_rate_file(arguments, arguments.operands.at(0)), PlanUse::publishing,
                     bridge_reader(bridges))) {}

RunOptions Rig::prepare(RunOptions options) const {
  for (const EndpointPlan& endpoint : plan.endpoints) check_reachable(endpoint.address);
  options.duration_ns = plan.shortened(options.duration_ns);
  return options;
}

}  // namespace hilsense::cli

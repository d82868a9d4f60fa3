#include "sim/plan/faults/fault_target.h"

#include <fmt/format.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/plan/faults/fault_settings.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

FaultTarget sensor_target(const std::string& name, Fault& fault, const Plan& plan) {
  const auto found = plan.first_topics.find(name);
  if (found == plan.first_topics.end()) {
    if (plan.variables.place_of(name))
      throw InputError(in_quotes(name) + " is a variable, so give it as 'variable'");
    std::vector<std::string> names;
    for (const auto& entry : plan.first_topics) names.push_back(entry.first);
    throw InputError("there is no sensor " + in_quotes(name) + suggestion(name, names));
  }
  const SensorPlan& sensor = plan.whole_run()[found->second];
  fault.sensor = fault.target_name = sensor.source;
  FaultTarget target{&sensor,        nullptr, {0, sensor.source_count}, {}, sensor.source_count,
                     sensor.readings};
  if (sensor.instance_names) target.names = *sensor.instance_names;
  return target;
}

FaultTarget variable_target(const std::string& text, Fault& fault, const Plan& plan) {
  const Variables::Found found = plan.variables.find(text);
  const VariablePlan& variable = plan.variables[found.variable];
  fault.target = Fault::Target::variable;
  fault.target_name = variable.name;
  fault.sensor = variable.source_name();
  fault.input_target = variable.source.target;
  return {nullptr, &variable, found, variable.names, variable.count, {{"values", variable.unit}}};
}

FaultTarget message_target(const std::string& name, Fault& fault,
                           std::span<const std::string> messages) {
  if (std::ranges::none_of(messages, [&](const std::string& one) { return matches(one, name); }))
    throw InputError("no bridge sends a message " + in_quotes(name) + suggestion(name, messages));
  fault.target = Fault::Target::message;
  fault.target_name = name;
  fault.sensor = std::string(topics::reserved) + name;
  return {};
}

void check_kind(Section& section, const Fault& fault, std::string_view kinds,
                std::string_view subject) {
  if (std::ranges::count(words_of(kinds, ", "), fault.kind_name()) == 0)
    section.error("kind", fmt::format("{} takes only {}", subject, kinds));
}

void check_variable(Section& section, const Fault& fault, const VariablePlan& variable) {
  check_kind(section, fault, "stuck, offset, drift, scale, noise, spikes, dropout", "a variable");
  if (variable.is_shaft)
    section.error("variable",
                  "a variable that a signal follows as its 'shaft' cannot have a fault");
  if (fault.kind == Fault::Kind::dropout && !variable.is_live)
    section.error("kind", "a dropout loses a variable's writes, and this one is scripted");
}

void check_sensor(Section& section, const Fault& fault, const SensorPlan& sensor,
                  const Plan& plan) {
  const std::string& type = sensor.type->name;
  if (type == "truth") return section.error("sensor", "the truth cannot have a fault");
  if (sensor.type == &variable_type())
    return section.error("sensor", "give the variable itself as 'variable'");
  if (fault.kind >= Fault::Kind::bad_checksum)
    section.error("kind", fmt::format("{} is for a 'message'", fault.kind_name()));
  if ((fault.kind == Fault::Kind::jamming || fault.kind == Fault::Kind::spoofing) && type != "gnss")
    section.error("kind", fmt::format("{} is for type gnss, and {} is of type {}",
                                      fault.kind_name(), sensor.source, type));
  const Fault::Span& first = fault.instances[0];
  const bool takes_all = first.first == 0 && first.last + 1 == sensor.source_count;
  if (fault.acts_on_frames() && !takes_all && !sensor.program.rays.exists())
    section.error("instances",
                  fmt::format("{} acts on whole frames, and {} has its instances in one",
                              fault.kind_name(), sensor.source));
  if (fault.kind == Fault::Kind::delay)
    check_held_back(section, "delay", fault.time_ns, sensor, plan);
  if (!fault.input_target) return;
  check_kind(section, fault, "stuck, offset, drift, scale, noise, spikes", "'before_adc'");
  if (fault.kind == Fault::Kind::stuck) section.require("value");
}

}  // namespace

std::optional<FaultTarget> read_target(Section& section, Fault& fault, const Plan& plan,
                                       std::span<const std::string> bus_messages) {
  std::optional<FaultTarget> target;
  const auto one = [&](const Setting& setting, auto find) {
    return Section::Alternative{setting.key, [&, setting, find](Section& around) {
                                  around.custom(setting, "", [&](const Node& node) {
                                    target = find(node.scalar);
                                    return printable(node.scalar);
                                  });
                                }};
  };
  using Name = const std::string&;
  section.one_of({one({"sensor", "Name of the sensor that the fault affects"},
                      [&](Name name) { return sensor_target(name, fault, plan); }),
                  one({"variable", "Or of the variable, perhaps with elements, as in cell_v[3]"},
                      [&](Name name) { return variable_target(name, fault, plan); }),
                  one({"message", "Or of the message on a bus, in which `*` stands for anything"},
                      [&](Name name) { return message_target(name, fault, bus_messages); })});
  return target;
}

std::vector<Fault::Span> read_instances(Section& section, const FaultTarget& target) {
  std::vector<Fault::Span> spans;
  const auto add = [&](Elements some) {
    spans.push_back({some.first, some.first + some.count - 1});
  };
  section.custom_list({"instances",
                       "The affected instances, as a list of numbers, names and ranges such as "
                       "10-19; if absent, all"},
                      "", [&](const Node& node) {
                        if (target.elements.count != target.count)
                          throw InputError("'variable' has already chosen its elements");
                        add(find_elements(trimmed(node.scalar), target.count, target.names,
                                          target.variable != nullptr ? "the variable's elements"
                                                                     : "the sensor's instances"));
                        return printable(node.scalar);
                      });
  if (spans.empty()) add(target.elements);
  std::ranges::sort(spans, {}, &Fault::Span::first);
  std::vector<Fault::Span> apart{spans[0]};
  for (const Fault::Span& span : spans) {
    if (span.first > apart.back().last + 1) apart.push_back(span);
    apart.back().last = std::max(apart.back().last, span.last);
  }
  return apart;
}

void check_fit(Section& section, const Fault& fault, const FaultTarget& target, const Plan& plan) {
  if (target.sensor != nullptr) return check_sensor(section, fault, *target.sensor, plan);
  if (target.variable != nullptr) return check_variable(section, fault, *target.variable);
  check_kind(section, fault, "bad_checksum, stuck_counter, dropout, delay", "a message");
  section.only_with("instances", false, "'sensor' or 'variable'");
}

}  // namespace hilsense

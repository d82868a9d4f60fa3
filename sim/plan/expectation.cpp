#include "sim/plan/expectation.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

void read_limits(Section& section, Expectation& expectation, const v1::Describe& run) {
  const Setting lowest{"min", "The lowest value allowed", absolute(expectation.value.unit)};
  const Setting highest{"max", "The highest value allowed", lowest.unit};
  const Setting equal{"equals", "The one value allowed, in place of `min` and `max`", lowest.unit};
  const Setting near{"tolerance", "How far from `equals` it may be",
                     difference(expectation.value.unit), non_negative};
  if (expectation.value.elements.empty() && !section.documenting()) {  // so its unit is unknown
    for (const Setting& setting : {lowest, highest, equal, near}) section.ignore(setting);
    return;
  }
  // A sensor with `unit: degC` takes bare numbers in Celsius, but publishes kelvin.
  if (expectation.value.unit == "K" &&
      run.topics(expectation.value.elements[0].topic).type() != "variable") {
    for (const char* key : {"min", "max", "equals"}) {
      if (section.has_scalar(key) && to_number(trimmed(section.find(key)->scalar)))
        section.error(key, "a temperature needs its unit, degC or K");
    }
  }
  expectation.lowest = section.optional_number(lowest).value_or(-HUGE_VAL);
  expectation.highest = section.optional_number(highest).value_or(HUGE_VAL);
  const std::optional<double> wanted = section.optional_number(equal);
  const double tolerance = section.number(near, 0);
  section.only_with("tolerance", section.has("equals"), "'equals'");
  for (const char* key : {"min", "max"}) section.prefers(key, "equals");
  if (wanted) {
    expectation.lowest = *wanted - tolerance;
    expectation.highest = *wanted + tolerance;
  }
  if (!section.has("min") && !section.has("max") && !section.has("equals"))
    section.error("", "it needs one of: min, max, equals");
  if (expectation.lowest > expectation.highest) section.error("max", "it is below 'min'");
}

/// `names` are those of the faults, sorted.
void read_times(Section& section, Expectation& expectation, std::span<const std::string> names) {
  constexpr Range spans{0, 2e9};
  expectation.fault =
      section.text({"after", "The name of a fault; the times below then count from its start"})
          .value_or("");
  if (section.has("after") && !std::ranges::binary_search(names, expectation.fault)) {
    const std::string cause = "the file has no fault named " + in_quotes(expectation.fault);
    if (nearest(expectation.fault, names)) {
      section.warn("after", cause + suggestion(expectation.fault, names));
    } else {
      section.warn("after", cause + ", so it must be injected");
    }
  }
  expectation.from_ns =
      section.duration_ns({"from", "The limits hold for samples from this time on", "s", spans}, 0);
  expectation.until_ns =
      section
          .optional_duration_ns(
              {"until", "And before this time; if absent, until the run ends", "s", spans})
          .value_or(never);
  expectation.within_ns = section.optional_duration_ns(
      {"within",
       "The value must come within the limits this soon after `from`, and then stay there only if "
       "`until` is given",
       "s", spans});
  if (expectation.until_ns <= expectation.from_ns + expectation.within_ns.value_or(0))
    section.error("until", expectation.within_ns ? "it must be after 'within' has passed"
                                                 : "it must be after 'from'");
}

Expectation read_expectation(Section& section, const ValueFinder& values,
                             std::span<const std::string> faults) {
  Expectation expectation;
  section.custom({"value", "A variable, or a sensor's array and axis: cell_v[3], esp.gyro.z"}, "",
                 [&](const Node& node) {
                   expectation.value = values.find(node.scalar);
                   return expectation.text = printable(node.scalar);
                 });
  section.require("value");
  expectation.name = printable(section.text({"name", "Its label in reports; if absent, its value"})
                                   .value_or(expectation.text));
  read_limits(section, expectation, values.run());
  read_times(section, expectation, faults);
  return expectation;
}

}  // namespace

std::vector<Expectation> read_expectations(std::vector<Section>& sections,
                                           const v1::Describe& run) {
  constexpr std::size_t most_elements = 16'000'000;
  std::vector<std::string> faults;
  for (const v1::FaultInfo& fault : run.faults()) faults.push_back(fault.name());
  std::ranges::sort(faults);
  const ValueFinder values(run);
  std::vector<Expectation> expectations;
  std::size_t elements = 0;
  for (Section& section : sections) {
    elements +=
        expectations.emplace_back(read_expectation(section, values, faults)).value.elements.size();
    if (elements > most_elements)
      section.give_up(fmt::format("the expectations judge over {} elements", most_elements));
  }
  return expectations;
}

}  // namespace hilsense

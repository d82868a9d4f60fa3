#include "sim/plan/sensors/signal_timing.h"

#include <fmt/core.h>

namespace hilsense {

Weight read_envelope(Section& item) {
  constexpr Range instants{0, 2e9};
  Weight weight;
  Envelope& envelope = weight.envelope;
  envelope.from_ns =
      item.duration_ns({"from", "The part is zero before this time", "s", instants}, 0);
  envelope.until_ns =
      item.optional_duration_ns(
              {"until", "It is zero again from this time on; if absent, never", "s", instants})
          .value_or(never);
  envelope.rise_s = item.number(
      {"rise", "It grows in a straight line over this long, starting at `from`", "s", instants}, 0);
  if (envelope.until_ns <= envelope.from_ns) item.error("until", "it must be after 'from'");
  weight.has_envelope = item.has("from") || item.has("until") || item.has("rise");
  return weight;
}

double read_level(Section& section, const Setting& setting, Weight& weight, const Setup& setup) {
  const Node* given = section.find(setting.key);
  if (given == nullptr || given->kind != Node::Kind::list) return section.required_number(setting);
  const std::vector<double> levels = section.numbers(setting);
  if (levels.size() == setup.variables.instances) {
    weight.by_channel = setup.tables.add(levels);
  } else if (!levels.empty()) {
    section.error(setting.key, fmt::format("it has {} values, and 'count' is {}", levels.size(),
                                           setup.variables.instances));
  }
  return 1;
}

bool read_rotation(Section& part, const std::string& frequency_help, Rotating& rotating,
                   const Setup& setup) {
  constexpr Range above_zero{0, 1e9, true};
  rotating.frequency_hz =
      part.optional_number({"frequency", frequency_help, "Hz", above_zero}).value_or(1);
  rotating.shaft = setup.variables.read_shaft(
      part, {"shaft", "A variable with a shaft's speed, which it follows in place of `frequency`"});
  const double order =
      part.number({"order", "Its cycles in each turn of that shaft", "", above_zero}, 1);
  const bool has_shaft = part.has("shaft");
  part.only_with("order", has_shaft, "'shaft'");
  part.prefers("shaft", "frequency");
  if (!has_shaft && !part.documenting()) part.require("frequency");
  rotating.shaft.scale *= order;

  Section modulation =
      part.child({"modulation", "Multiplies the amplitude by 1 + depth x a cosine"});
  if (!modulation.given() && !modulation.documenting()) return has_shaft;
  rotating.modulation_depth = modulation.required_number({"depth", "Its depth", "", {0, 1}});
  const double its_order =
      modulation.number({"order", "Its cycles in each turn of the shaft", "", above_zero}, 1);
  const auto its_hz =
      modulation.optional_number({"frequency", "Its frequency, without a shaft", "Hz", above_zero});
  modulation.only_with("order", has_shaft, "'shaft'");
  if (has_shaft && its_hz) modulation.error("frequency", "with a 'shaft' it takes 'order'");
  if (!has_shaft && !part.documenting()) modulation.require("frequency");
  rotating.modulation_ratio =
      has_shaft ? its_order / order : its_hz.value_or(1) / rotating.frequency_hz;
  return true;
}

}  // namespace hilsense

#include "sim/plan/plants/plant_settings.h"

#include <numeric>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/plan/names.h"

namespace hilsense {
namespace {

constexpr std::size_t most_plants = 64;

void claim_variables(Section& section, const PlantPlan& plant, Plan& plan) {
  const std::int64_t steps_a_sample = (millisecond + plant.step_ns - 1) / plant.step_ns;
  const std::int64_t period_ns = steps_a_sample * plant.step_ns;
  const std::int64_t common = std::gcd(second, period_ns);
  const char* key = section.has("speeds") ? "speeds" : "outputs";
  std::set<std::pair<std::uint32_t, std::uint32_t>> written;
  for (const PlantPlan::Wire& wire : plant.outputs) {
    VariablePlan& variable = plan.variables[wire.variable];
    const std::string name = in_quotes(variable.name);
    if (!variable.is_live) return section.error(key, name + " is scripted");
    if (!variable.plant.empty() && variable.plant != plant.name)
      return section.error(key, name + " is written by the plant " + in_quotes(variable.plant));
    if (!written.emplace(wire.variable, wire.element).second)
      return section.error(key, fmt::format("two write {}[{}]", variable.name, wire.element));
    variable.plant = plant.name;
    if (!variable.rate) variable.rate = Rate{second / common, period_ns / common};
  }
}

void claim_platform(Section& section, const PlantPlan& plant, Surroundings& surroundings) {
  if (!find_platform(section, plant.platform, surroundings)) return;
  Platform& platform = surroundings.plan.platforms.at(plant.platform);
  if (!platform.trajectory.is_live() || platform.trajectory.fleet.members > 1)
    return section.error("platform", "a plant moves one platform without a scripted trajectory");
  if (!platform.plant.empty())
    return section.error("platform", "it is moved by the plant " + in_quotes(platform.plant));
  platform.plant = plant.name;
  LiveTrack& track = platform.trajectory.live;
  track.smoothing_ns = plant.step_ns;
  track.max_age_ns = std::max(track.max_age_ns, 2 * plant.step_ns);
}

}  // namespace

std::set<std::string> platforms_of_plants(const Section& root) {
  std::set<std::string> names;
  if (!root.has("plants")) return names;
  for (const Node& plant : root.find("plants")->children) {
    if (const Node* platform = plant.find("platform")) names.insert(platform->scalar);
  }
  return names;
}

Node implied_variable(const Node& plant, const std::string& role, std::size_t count,
                      const std::string& unit, std::span<const std::string_view> names) {
  Node variable{Node::Kind::map, plant.key + "/" + role, "", {}, plant.location};
  const auto add = [&](const std::string& key, const std::string& value) {
    variable.children.push_back({Node::Kind::scalar, key, value, {}, plant.location});
  };
  add("count", std::to_string(count));
  add("rate", "100 Hz");
  if (!unit.empty()) add("unit", unit);
  Node list{Node::Kind::list, "names", "", {}, plant.location};
  for (const std::string_view name : names)
    list.children.push_back({Node::Kind::scalar, "", std::string(name), {}, plant.location});
  if (!names.empty()) variable.children.push_back(std::move(list));
  return variable;
}

void imply_variables(Section& root) {
  if (!root.has("plants")) return;
  Node variables{Node::Kind::map, "variables", "", {}, root.location_of("plants")};
  for (std::size_t count = 0; const Node& plant : root.find("plants")->children) {
    if (++count > most_plants) break;  // which `read_plants` reports
    const Node* type = plant.find("type");
    const std::string kind = type != nullptr ? lower_case(trimmed(type->scalar)) : "";
    if (kind != "multirotor" && kind != "drive") continue;
    std::ranges::move(kind == "drive" ? variables_of_drive(plant) : variables_of_multirotor(plant),
                      std::back_inserter(variables.children));
  }
  if (!variables.children.empty()) root.inherit({Node::Kind::map, "", "", {variables}, {}});
}

void read_plants(Section& root, Surroundings& surroundings) {
  const std::vector<std::string> types{"fmu", "multirotor", "drive"};
  Plan& plan = surroundings.plan;
  for (Section& section : root.named({"plants", "Dynamics that the run steps, by name"})) {
    if (plan.plants.size() == most_plants)
      section.give_up(fmt::format("there are over {} plants", most_plants));
    check_name(section);
    PlantPlan plant;
    plant.name = section.name();
    const auto type = section.choice({"type", "The kind of plant"}, types, std::nullopt);
    section.require("type");
    plant.step_ns = section
                        .optional_duration_ns(
                            {"step",
                             "Simulated time of one step; if absent, as the FMU suggests, or 1 ms",
                             "s",
                             {1e-6, 1e3}})
                        .value_or(0);
    plant.aborts_on_overrun =
        section.choice({"overrun",
                        "When a step ends after its outputs were due: go on, or end the run; late "
                        "steps are always counted"},
                       {"late", "abort"}, 0) == 1;
    plant.platform = section.text({"platform", "The platform that it moves"}).value_or("");
    if (!type && !section.documenting()) {
      section.abandon();
      continue;
    }
    plant.type = type ? types[*type] : "";
    if (plant.type == "fmu" || section.documenting()) read_fmu_plant(section, plant, plan);
    if (plant.type == "multirotor" || section.documenting())
      read_multirotor_plant(section, plant, surroundings);
    if (plant.type == "drive" || section.documenting())
      read_drive_plant(section, plant, surroundings);
    if (plant.step_ns == 0) plant.step_ns = millisecond;
    claim_variables(section, plant, plan);
    if (section.has("platform")) claim_platform(section, plant, surroundings);
    plan.plants.push_back(std::move(plant));
  }
}

}  // namespace hilsense

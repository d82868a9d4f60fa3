#include "sim/plan/variables/variable_settings.h"

#include <fmt/format.h>

#include "models/variable_probe.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/common_settings.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/tables/units.h"
#include "sim/plan/names.h"
#include "sim/plan/variables/script.h"

namespace hilsense {
namespace {

constexpr std::size_t most_variables = 10'000;
constexpr double most_elements = 1'000'000;
constexpr std::size_t most_script_values = 100'000'000;

/// A short file can make long scripts, so none is made until the size of all is known.
struct Recipe {
  const char* key = "";
  std::size_t values = 0;
  std::function<Script(const VariablePlan&)> make{};  // none for a live variable
  std::vector<double> initial{0};
};

void read_shape(Section& section, VariablePlan& variable) {
  section.custom({"unit", "The unit of its values, such as V, rpm or Ah; if absent, it has none"},
                 "", [&](const Node& node) {
                   if (!is_unit(node.scalar) || node.scalar.size() >= VariableProbe{}.unit.size())
                     throw InputError(in_quotes(node.scalar) + " is not a known unit");
                   conversion(node.scalar, node.scalar);  // refuses one with two meanings
                   return variable.unit = trimmed(node.scalar);
                 });
  const Node* listed = section.has("names") ? section.find("names") : section.find("initial");
  variable.count = static_cast<std::uint32_t>(section.whole_number(
      {"count",
       "Number of elements; if absent, as many as are listed, or one",
       "",
       {1, most_elements}},
      listed != nullptr ? std::max<std::size_t>(listed->children.size(), 1) : 1));
  variable.names = read_instance_names(section, variable.count);
}

Recipe read_table(Section& section, FileCache& files, VariablePlan& variable) {
  const auto file = section.file(
      {"file",
       "A CSV file with a column of times, which may be uneven; its first row is time zero"});
  std::vector<std::string> columns;
  section.custom_list(
      {"column",
       "The file's column, by name or by number from 1, or a list of one for each "
       "element; if absent, all but the time"},
      "", [&](const Node& node) { return printable(columns.emplace_back(node.scalar)); });
  const TableOptions options = read_table_options(section);
  const auto value_unit = read_value_unit(section, variable.unit);
  for (const char* key : {"column", "value_unit"})
    section.only_with(key, section.has("file"), "'file'");
  for (const char* key : table_keys) section.only_with(key, section.has("file"), "'file'");
  Recipe recipe{"file"};
  if (!file) return recipe;
  section.guard("file", [&] {
    const TimeSeries* series = &TimeSeries::open(files, *file, options, {.starts_with_time = true});
    if (!columns.empty() && !section.has("count") && variable.names.empty())
      variable.count = static_cast<std::uint32_t>(columns.size());
    recipe.values =
        series->rows.size() * (columns.empty() ? series->columns.size() : columns.size());
    recipe.make = [=, &section](const VariablePlan& own) {
      Script read =
          script_from_series(*series, columns, value_unit, own.unit, own.source.is_stepped);
      if (read.columns != 1 && read.columns != own.count) {
        throw InputError(fmt::format("{} columns do not fit a 'count' of {}; choose with 'column'",
                                     read.columns, own.count));
      }
      section.note(file->string() + ": " + read.assumptions);
      return read;
    };
  });
  return recipe;
}

Recipe read_script(Section& section, FileCache& files, VariablePlan& variable) {
  variable.source.is_stepped =
      section.choice(
          {"interpolation", "Straight lines between the points, or each held until the next"},
          {"linear", "hold"}, 0) == 1;
  Recipe recipe = read_table(section, files, variable);
  section.read({"points",
                "A script, as [[time, value], ...]; a value may be a list of one for each element"},
               "", [&](const Node& node) {
                 recipe = {"points", values_in_points(node, variable.count),
                           [&node](const VariablePlan& own) {
                             return script_from_points(node, own.unit, own.count);
                           }};
                 return fmt::format("{} points", node.children.size());
               });
  section.prefers("points", "file");
  variable.is_live = !section.has("points") && !section.has("file");
  section.only_with("interpolation", !variable.is_live, "'points' or 'file'");

  section.read(
      {"initial",
       "A live variable's value before its first write, or a list of one for each element"},
      "0", [&](const Node& node) {
        recipe.initial = values_in(node, variable.unit, variable.count);
        return fmt::format("{:.12g} {}", fmt::join(recipe.initial, ", "), variable.unit);
      });
  return recipe;
}

void read_staleness(Section& section, VariablePlan& variable) {
  variable.max_age_ns =
      section
          .optional_duration_ns(
              {"max_age",
               "A live variable is stale this long after a write; if absent, never",
               "s",
               {1e-6, 1e6}})
          .value_or(never);
  variable.on_stale = static_cast<OnStale>(
      *section.choice({"on_stale",
                       "When it is stale: hold the value, drop the frames that read it, or end the "
                       "run; stale frames are always counted"},
                      {"hold", "drop", "abort"}, 0));
  section.only_with("on_stale", section.has("max_age"), "'max_age'");
  for (const char* key : {"initial", "max_age"}) {
    if (section.has(key) && !variable.is_live)
      section.error(key, "it has no effect on a variable with 'points' or 'file'");
  }
}

Recipe read_variable(Section& section, FileCache& files, Plan& plan) {
  VariablePlan variable;
  variable.name = section.name();
  check_name(section);
  if (variable.name.find_first_of("[]*") != npos ||
      variable.name.find_first_of("+-0123456789") == 0)
    section.error("", "a variable's name may not hold '[', ']' or '*', or begin like a number");
  read_shape(section, variable);
  Recipe recipe = read_script(section, files, variable);
  read_staleness(section, variable);
  section.custom({"rate",
                  "Sample rate of its topic, `variables/<name>/`, or `none`; if absent, 100 Hz, or "
                  "that of the plant that writes it up to 1 kHz",
                  "Hz"},
                 "", [&](const Node& node) {
                   variable.has_topic = lower_case(trimmed(node.scalar)) != "none";
                   if (!variable.has_topic) return std::string("none");
                   return format_rate(variable.rate.emplace(parse_rate(node.scalar)));
                 });
  VariableSource& source = variable.source;
  source.target = plan.fault_targets++;
  source.input = variable.is_live ? plan.live_inputs++ : 0;
  plan.variables.add(std::move(variable));
  return recipe;
}

void add_script(Section& section, Recipe recipe, VariablePlan& variable, TableBuilder& tables) {
  recipe.initial.resize(variable.count, recipe.initial[0]);
  Script script{variable.count, {0}, std::move(recipe.initial)};
  if (recipe.make) section.guard(recipe.key, [&] { script = recipe.make(variable); });
  variable.source.columns = script.columns;
  variable.source.times_ns = tables.add(script.times_ns);
  variable.source.values = tables.add(script.values);
}

}  // namespace

std::vector<Section> read_variables(Section& root, FileCache& files, Plan& plan) {
  constexpr std::size_t most_in_all = 10'000'000;
  std::vector<Section> sections =
      root.named({"variables", "Named arrays of numbers, scripted or live, that sensors can read"});
  std::vector<Recipe> recipes;
  std::size_t elements = 0;
  std::size_t values = 0;
  for (Section& section : sections) {
    values += recipes.emplace_back(read_variable(section, files, plan)).values;
    if (values > most_script_values)
      section.give_up(fmt::format("the scripts hold over {} values in all", most_script_values));
    elements += plan.variables[plan.variables.size() - 1].count;
    if (plan.variables.size() > most_variables || elements > most_in_all) {
      section.give_up(fmt::format("there are over {} variables, or over {} elements in all",
                                  most_variables, most_in_all));
    }
  }
  for (std::size_t i = 0; i < sections.size(); ++i)
    add_script(sections[i], std::move(recipes[i]), plan.variables[i], plan.tables);
  check_prefixes(sections);
  return sections;
}

}  // namespace hilsense

// Joins an FMU's variables to the run's, from its description alone.
#include <algorithm>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/fmu/zip_archive.h"
#include "sim/plan/plants/fmu_plant.h"
#include "sim/plan/plants/plant_process.h"
#include "sim/plan/plants/plant_settings.h"

namespace hilsense {
namespace {

constexpr std::size_t most_fmu_numbers = 1'000'000;

fmi::ModelDescription describe_fmu(const std::filesystem::path& file) {
  constexpr std::uint64_t most_bytes = 200'000'000;
  const ZipArchive archive(file);
  fmi::ModelDescription model = fmi::read_model_description(
      archive.read("modelDescription.xml", most_bytes), file.string() + "/modelDescription.xml");
  std::vector<std::string> libraries = archive.names();
  if (std::ranges::count(libraries, library_path(model)) > 0) return model;
  std::erase_if(libraries, [](const std::string& name) { return !name.starts_with("binaries/"); });
  libraries.resize(std::min<std::size_t>(libraries.size(), 8));
  throw InputError(fmt::format("{}: it has no {} for this machine{}", file.string(),
                               library_path(model),
                               libraries.empty() ? "" : ", only " + joined(libraries, ", ")));
}

class FmuReader {
 public:
  FmuReader(Section& section, PlantPlan& plant, const Plan& plan, FmuWiring& wiring)
      : section_(section), plant_(plant), plan_(plan), wiring_(wiring) {
    for (const fmi::Variable& variable : wiring.model.variables)
      by_name_[variable.name] = &variable;
  }

  /// Sizes come first, since arrays depend on them.
  void read_sizes() {
    if (!section_.has("parameters")) return;
    for (const Node& entry : section_.find("parameters")->children) {
      const auto found = by_name_.find(entry.key);
      const std::optional<double> size = to_number(entry.scalar);
      if (found != by_name_.end() && is_size(*found->second) && size && *size >= 0 && *size < 1e9)
        wiring_.model.sizes[found->second->reference] = static_cast<std::uint64_t>(*size);
    }
  }

  std::string read_parameter(const Node& entry) {
    const std::vector<const fmi::Variable*> chosen = select(entry.key, true);
    if (chosen[0]->type == fmi::Type::string)
      return printable(wiring_.texts.emplace_back(*chosen[0], scalar_of(entry)).second);
    const bool is_list = entry.kind == Node::Kind::list;
    if (is_list && entry.children.size() != size_of(chosen)) {
      throw InputError(fmt::format("it has {} values, and the FMU has {}", entry.children.size(),
                                   size_of(chosen)));
    }
    double value = 0;
    for (std::size_t next = 0; const fmi::Variable* variable : chosen) {
      if (!variable->is_settable)
        throw InputError("the FMU does not let " + variable->name + " be set");
      FmuWiring::Constants& constants = is_size(*variable) ? wiring_.sizes : wiring_.parameters;
      const std::size_t place = constants.group.add(*variable, size_of(*variable));
      constants.values.resize(constants.group.size());
      for (std::size_t i = 0; i < size_of(*variable); ++i) {
        value = constants.values[place + i] =
            value_for(*variable, scalar_of(is_list ? entry.children[next++] : entry));
      }
    }
    return is_list ? fmt::format("{} values", entry.children.size())
                   : fmt::format("{:.12g} {}", value, printable(chosen[0]->unit.name));
  }

  std::string read_input(const Node& entry) {
    const std::vector<const fmi::Variable*> chosen = select(entry.key);
    const Variables::Found found = plan_.variables.find(scalar_of(entry));
    if (found.count != 1) check_count(chosen, found.count, entry.scalar);
    for (std::uint32_t element = found.first; const fmi::Variable* variable : chosen) {
      if (variable->causality != fmi::Causality::input)
        throw InputError(variable->name + " is not an input of the FMU");
      const Conversion to = from_fmu(*variable, plan_.variables[found.variable].unit).inverse();
      const std::size_t before = wiring_.input_group.size();
      const std::size_t place = wiring_.input_group.add(*variable, size_of(*variable));
      if (place < before) throw InputError(variable->name + " is already given");
      for (std::size_t i = 0; i < size_of(*variable); ++i) {
        wiring_.inputs.push_back({place + i, to});
        plant_.inputs.push_back({found.variable, found.count == 1 ? element : element++});
      }
    }
    return printable(entry.scalar);
  }

  std::string read_output(const Node& entry) {
    const std::vector<const fmi::Variable*> chosen = select(entry.key);
    const Variables::Found found = plan_.variables.find(scalar_of(entry));
    check_count(chosen, found.count, entry.scalar);
    add_outputs(chosen, plan_.variables[found.variable].unit);
    for (std::uint32_t i = 0; i < found.count; ++i)
      plant_.outputs.push_back({found.variable, found.first + i});
    return printable(entry.scalar);
  }

  void read_motion(Section motion) {
    const auto read = [&](const Setting& setting, std::size_t axes) {
      std::vector<const fmi::Variable*> chosen;
      motion.custom_list({setting.key, setting.help}, "", [&](const Node& node) {
        std::ranges::copy(select(node.scalar), std::back_inserter(chosen));
        return printable(node.scalar);
      });
      if (chosen.empty()) return;
      motion.guard(setting.key, [&] {
        check_count(chosen, axes, setting.key);
        add_outputs(chosen, setting.unit.symbol);
      });
    };
    const auto fill = [&](std::size_t until, double value) {
      if (motion.given()) wiring_.outputs.resize(plant_.outputs.size() + until, {{}, {0, value}});
    };
    read(
        {"position", "The FMU's outputs for east, north and up: an array, or a list of three", "m"},
        3);
    read({"orientation", "Those for the quaternion x, y, z, w; if absent, it does not turn"}, 4);
    read({"rpy", "Or those for roll, pitch and yaw", "rad"}, 3);
    fill(6, 0);
    fill(7, 1);
    read({"velocity", "Those for its velocity, in the world frame", "m/s"}, 3);
    read({"angular_velocity", "Those for its angular velocity, in its own frame", "rad/s"}, 3);
    fill(PlantPlan::motion_outputs, 0);
    wiring_.has_angles = motion.prefers("rpy", "orientation");
    if (!motion.given()) return;
    for (const char* key : {"position", "velocity"}) motion.require(key);
    if (motion.has("rpy") || motion.has("orientation")) motion.require("angular_velocity");
  }

 private:
  static bool is_size(const fmi::Variable& variable) {
    return variable.causality == fmi::Causality::structural_parameter;
  }

  /// One variable, or those that a `*` numbers, in the order of their numbers. They count as wired.
  std::vector<const fmi::Variable*> select(const std::string& text, bool may_be_text = false) {
    const Subscripted array(text);
    std::multimap<std::uint64_t, const fmi::Variable*> numbered;
    if (const auto exact = by_name_.find(text); exact != by_name_.end()) {
      numbered.emplace(0, exact->second);
    } else if (const auto whole = by_name_.find(array.name); whole != by_name_.end()) {
      if (array.subscript != "*")
        throw InputError("an array of the FMU is taken whole, as " + in_quotes(array.name));
      numbered.emplace(0, whole->second);
    } else {
      const std::string start = text.substr(0, text.find('*'));
      for (auto next = by_name_.lower_bound(start);
           next != by_name_.end() && next->first.starts_with(start); ++next) {
        if (const auto number = number_in(next->first, text))
          numbered.emplace(*number, next->second);
      }
    }
    std::vector<const fmi::Variable*> chosen;
    for (const auto& entry : numbered) {
      const fmi::Type type = entry.second->type;
      if (type == fmi::Type::other ||
          (type == fmi::Type::string && !(may_be_text && numbered.size() == 1)))
        throw InputError(in_quotes(entry.second->name) + " is not a number");
      chosen.push_back(entry.second);
    }
    if ((wired_ += size_of(chosen)) > most_fmu_numbers)
      throw InputError(fmt::format("with it, over {} values are wired", most_fmu_numbers));
    if (!chosen.empty()) return chosen;
    std::vector<std::string> names;
    for (const auto& entry : by_name_) names.emplace_back(entry.first);
    throw InputError("the FMU has no " + in_quotes(text) + suggestion(text, names));
  }

  std::size_t size_of(const fmi::Variable& variable) const {
    double size = 1;
    for (const fmi::Variable::Dimension& dimension : variable.dimensions) {
      const auto given = wiring_.model.sizes.find(dimension.reference.value_or(0));
      if (dimension.reference && given == wiring_.model.sizes.end())
        throw InputError("the FMU does not say how long " + in_quotes(variable.name) + " is");
      size *= static_cast<double>(dimension.reference ? given->second : dimension.size);
    }
    if (size >= 1 && size <= most_fmu_numbers) return static_cast<std::size_t>(size);
    throw InputError(fmt::format("{} has {} numbers, and the limits are 1 and {}",
                                 in_quotes(variable.name), size, most_fmu_numbers));
  }

  std::size_t size_of(const std::vector<const fmi::Variable*>& chosen) const {
    std::size_t size = 0;
    for (const fmi::Variable* variable : chosen) size += size_of(*variable);
    return size;
  }

  void check_count(const std::vector<const fmi::Variable*>& chosen, std::size_t count,
                   const std::string& other) const {
    if (size_of(chosen) == count) return;
    throw InputError(fmt::format("the FMU has {} number(s) there, and {} has {}", size_of(chosen),
                                 in_quotes(other), count));
  }

  Conversion from_fmu(const fmi::Variable& variable, const std::string& unit) const {
    if (unit.empty() || variable.unit.name.empty()) return {};
    if (!is_unit(variable.unit.base)) {
      if (unknown_units_.insert(variable.unit.name).second)
        section_.warn("", "the FMU's unit " + in_quotes(variable.unit.name) +
                              " is not known, so it is taken as " + unit);
      return {};
    }
    const std::optional<Conversion> to = try_conversion(variable.unit.base, unit);
    if (!to) {
      throw InputError(fmt::format("the FMU has {} in {}, which cannot become {}",
                                   in_quotes(variable.name), in_quotes(variable.unit.name), unit));
    }
    const Conversion whole = variable.unit.to_base.then(*to);
    return {whole.scale, variable.is_difference ? 0 : whole.offset};
  }

  void add_outputs(const std::vector<const fmi::Variable*>& chosen, const std::string& unit) {
    for (const fmi::Variable* variable : chosen) {
      const Conversion to = from_fmu(*variable, unit);
      const std::size_t place = wiring_.output_group.add(*variable, size_of(*variable));
      for (std::size_t i = 0; i < size_of(*variable); ++i)
        wiring_.outputs.push_back({place + i, to});
    }
  }

  /// A bare number is in the FMU's own unit.
  static double value_for(const fmi::Variable& variable, const std::string& text) {
    const std::string word = lower_case(trimmed(text));
    std::optional<double> value = word == "true" ? 1 : word == "false" ? 0 : to_number(word);
    if (!value) {
      const fmi::Unit& unit = variable.unit;
      if (!is_unit(unit.base))
        throw InputError(in_quotes(text) +
                         " is not a plain number, and the FMU gives no known unit");
      value = variable.is_difference
                  ? parse_quantity(text, difference(unit.base)) /
                        static_cast<double>(unit.to_base.scale)
                  : unit.to_base.inverse()(parse_quantity(text, absolute(unit.base)));
    }
    if (variable.type > fmi::Type::float64 && *value != std::round(*value))
      throw InputError(in_quotes(text) + " is not a whole number");
    if (*value >= variable.min.value_or(*value) && *value <= variable.max.value_or(*value))
      return *value;
    throw InputError(fmt::format("{} is outside the FMU's range, {} to {}", in_quotes(text),
                                 variable.min.value_or(-HUGE_VAL),
                                 variable.max.value_or(HUGE_VAL)));
  }

  Section& section_;
  PlantPlan& plant_;
  const Plan& plan_;
  FmuWiring& wiring_;
  std::map<std::string_view, const fmi::Variable*> by_name_;
  mutable std::set<std::string> unknown_units_;
  std::size_t wired_ = 0;
};

}  // namespace

void read_fmu_plant(Section& section, PlantPlan& plant, const Plan& plan) {
  const auto wiring = std::make_shared<FmuWiring>();
  if (const auto file = section.file(
          {"file",
           "fmu: An FMU for co-simulation, of FMI 2 or 3. It is code, and `run` executes it"})) {
    section.guard("file", [&] { wiring->model = describe_fmu(*file); });
    wiring->file = std::filesystem::absolute(*file);
  }
  section.require("file");
  if (wiring->model.version == 0 && !section.documenting()) return section.abandon();
  const std::int64_t timeout_ns =
      section.duration_ns({"timeout",
                           "fmu: The run ends if one call of the FMU takes this long, in real time",
                           "s",
                           {1e-3, 1e6}},
                          10 * second);
  if (const double step_s = wiring->model.step_s.value_or(0);
      plant.step_ns == 0 && step_s >= 1e-6 && step_s <= 1e3)
    plant.step_ns = std::llround(1e9 * step_s);

  FmuReader reader(section, plant, plan, *wiring);
  reader.read_sizes();
  section.entries(
      {"parameters", "fmu: Start values, by the FMU's names, in which `*` stands for a number"},
      std::bind_front(&FmuReader::read_parameter, &reader));
  section.entries({"inputs", "fmu: For each of the FMU's inputs, the variable that it reads"},
                  std::bind_front(&FmuReader::read_input, &reader));
  section.entries({"outputs", "fmu: For each of the FMU's outputs, the variable that it writes"},
                  std::bind_front(&FmuReader::read_output, &reader));
  reader.read_motion(section.child({"motion", "fmu: The outputs that move its platform"}));
  section.only_with("motion", section.has("platform"), "'platform'");
  if (section.has("platform")) section.require("motion");

  wiring->model.variables = {};
  const ForeignPlant foreign{plant.name, wiring->inputs.size(), wiring->outputs.size(), timeout_ns,
                             [wiring, name = plant.name](const std::filesystem::path& folder) {
                               return load_fmu(*wiring, name, folder);
                             }};
  plant.make = [foreign] { return in_own_process(foreign); };
}

}  // namespace hilsense

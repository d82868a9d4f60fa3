#include "sim/formats/fmu/model_description.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/xml_file.h"

namespace hilsense::fmi {
namespace {

constexpr std::array<std::string_view, 13> type_names{
    "Float32", "Float64", "Int8",   "UInt8",   "Int16",  "UInt16", "Int32",
    "UInt32",  "Int64",   "UInt64", "Boolean", "String", "Binary"};

constexpr std::size_t most_dimensions = 32;  // each alias gets a copy of them

/// Modelica writes a product as "N.m".
std::string respelled(const std::string& unit) { return replaced(unit, ".", "*"); }

class DescriptionReader {
 public:
  explicit DescriptionReader(const XmlFile& file) : file_(file) {}

  ModelDescription read() && {
    const pugi::xml_node root = file_.root();
    if (local_name(root) != "fmiModelDescription")
      throw file_.error(root, "expected <fmiModelDescription>, not " + in_quotes(root.name()));
    const std::string version = required(root, "fmiVersion");
    if (!version.starts_with("2.") && !version.starts_with("3."))
      throw file_.error(root, "it is of FMI " + in_quotes(version) + "; export it as FMI 2 or 3");
    model_.version = version[0] - '0';
    const pugi::xml_node interface = root.child("CoSimulation");
    if (!interface)
      throw file_.error(root, "it has no <CoSimulation>; export it for co-simulation");
    model_.identifier = required(interface, "modelIdentifier");
    model_.token = required(root, model_.version == 2 ? "guid" : "instantiationToken");
    model_.step_s = optional_number(root.child("DefaultExperiment"), "stepSize");
    model_.tolerance = optional_number(root.child("DefaultExperiment"), "tolerance");

    for (const pugi::xml_node unit : root.child("UnitDefinitions")) read_unit(unit);
    for (const pugi::xml_node type : root.child("TypeDefinitions"))
      types_[type.attribute("name").value()] = typed_part(type);
    for (const pugi::xml_node variable : root.child("ModelVariables")) read_variable(variable);
    return std::move(model_);
  }

 private:
  std::string required(pugi::xml_node element, const char* name) const {
    if (const pugi::xml_attribute given = element.attribute(name)) return given.value();
    throw file_.error(element, fmt::format("<{}> has no '{}'", printable(element.name()), name));
  }

  std::optional<double> optional_number(pugi::xml_node element, const char* name) const {
    const pugi::xml_attribute given = element.attribute(name);
    return given ? std::optional(file_.number(element, given.value(), name)) : std::nullopt;
  }

  std::uint32_t whole_number(pugi::xml_node element, const char* name) const {
    const double value = file_.number(element, required(element, name), name);
    if (value < 0 || value > UINT32_MAX || value != std::floor(value))
      throw file_.error(element, fmt::format("{} is {}, which is out of range", name, value));
    return static_cast<std::uint32_t>(value);
  }

  /// FMI 2 keeps the type in an element of its own.
  pugi::xml_node typed_part(pugi::xml_node element) const {
    if (model_.version == 3) return element;
    return element.find_child(
        [](pugi::xml_node part) { return local_name(part) != "Annotations"; });
  }

  /// Its definition goes before its name: "C" may be a coulomb, and "g" a gram.
  void read_unit(pugi::xml_node element) {
    const pugi::xml_node base = element.child("BaseUnit");
    if (!base) return;
    const std::string name = required(element, "name");
    const Conversion to_base{optional_number(base, "factor").value_or(1),
                             optional_number(base, "offset").value_or(0)};
    if (to_base.scale == 0) throw file_.error(base, "a unit's factor cannot be 0");
    const auto spelled = [&](int more_radians) {
      std::vector<std::string> factors;
      for (const char* symbol : {"kg", "m", "s", "A", "K", "mol", "cd", "rad"}) {
        const double power = optional_number(base, symbol).value_or(0) +
                             (symbol == std::string_view("rad") ? more_radians : 0);
        if (power != 0) factors.push_back(symbol + (power == 1 ? "" : fmt::format("^{}", power)));
      }
      return factors.empty() ? "1" : joined(factors, "*");
    };
    Unit& unit = units_[name] = {name, spelled(0), to_base};
    // The standard lets a definition leave out its radians, and then only the name tells.
    for (const int more_radians : {1, -1}) {
      const auto named = try_conversion(respelled(name), spelled(more_radians));
      if (named && std::abs(named->scale / to_base.scale - 1) < 1e-3)
        unit.base = spelled(more_radians);
    }
  }

  Type type_of(pugi::xml_node typed) const {
    const std::string_view name = local_name(typed);
    if (name == "Real") return Type::float64;
    if (name == "Integer") return Type::int32;
    if (name == "Enumeration") return model_.version == 2 ? Type::int32 : Type::int64;
    const auto* found = std::ranges::find(type_names, name);
    return found == type_names.end() ? Type::other : static_cast<Type>(found - type_names.begin());
  }

  static Causality causality_of(pugi::xml_node element) {
    const std::string_view name = element.attribute("causality").value();
    if (name == "input") return Causality::input;
    if (name == "parameter") return Causality::parameter;
    return name == "structuralParameter" ? Causality::structural_parameter : Causality::other;
  }

  void read_variable(pugi::xml_node element) {
    const pugi::xml_node typed = typed_part(element);
    const auto declared = types_.find(typed.attribute("declaredType").value());
    if (typed.attribute("declaredType") && declared == types_.end()) {
      throw file_.error(typed, "there is no type " +
                                   in_quotes(typed.attribute("declaredType").value()) +
                                   " among its <TypeDefinitions>");
    }
    const auto attribute = [&](const char* name) {
      const pugi::xml_attribute own = typed.attribute(name);
      return own || declared == types_.end() ? own : declared->second.attribute(name);
    };

    Variable variable;
    variable.reference = whole_number(element, "valueReference");
    variable.type = type_of(typed);
    variable.causality = causality_of(element);
    variable.is_settable = (variable.causality != Causality::other || typed.attribute("start")) &&
                           element.attribute("variability").value() != std::string_view("constant");
    const std::string unit = attribute("unit").value();
    variable.unit = units_.contains(unit) ? units_[unit] : Unit{unit, respelled(unit)};
    variable.is_difference = attribute("relativeQuantity").as_bool();
    variable.min = to_number(trimmed(attribute("min").value()));  // "-INF" is no limit
    variable.max = to_number(trimmed(attribute("max").value()));
    for (const pugi::xml_node dimension : element.children("Dimension")) {
      if (variable.dimensions.size() == most_dimensions)
        throw file_.error(element, fmt::format("it has over {} dimensions", most_dimensions));
      variable.dimensions.push_back(
          dimension.attribute("valueReference")
              ? Variable::Dimension{0, whole_number(dimension, "valueReference")}
              : Variable::Dimension{whole_number(dimension, "start"), std::nullopt});
    }
    if (variable.type == Type::uint64 && variable.dimensions.empty() && typed.attribute("start"))
      model_.sizes[variable.reference] = typed.attribute("start").as_ullong();

    add(variable, element);
    for (const pugi::xml_node alias : element.children("Alias")) add(variable, alias);
  }

  void add(Variable variable, pugi::xml_node named) {
    variable.name = required(named, "name");
    if (!names_.insert(variable.name).second)
      throw file_.error(named, "there is already a variable " + in_quotes(variable.name));
    model_.variables.push_back(std::move(variable));
  }

  const XmlFile& file_;
  ModelDescription model_;
  std::map<std::string, Unit> units_;
  std::map<std::string, pugi::xml_node> types_;
  std::set<std::string> names_;
};

}  // namespace

std::string_view name_of(Type type) { return type_names.at(static_cast<std::size_t>(type)); }

ModelDescription read_model_description(std::string bytes, const std::string& source) {
  const XmlFile file(source, decode_text(std::move(bytes), source));
  return DescriptionReader(file).read();
}

}  // namespace hilsense::fmi

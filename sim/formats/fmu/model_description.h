// An FMU's modelDescription.xml, of FMI 2 or 3, as far as co-simulation needs it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/formats/tables/units.h"

namespace hilsense::fmi {

/// As FMI 3 names them. An enumeration is the integer that carries it.
enum class Type {
  float32,
  float64,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  boolean,
  string,
  other  // binary data, or a clock
};

/// "Float64"
std::string_view name_of(Type type);

enum class Causality { input, parameter, structural_parameter, other };

/// An FMU's unit, in terms of one that is spelled as we spell ours.
struct Unit {
  std::string name;
  std::string base;
  Conversion to_base{};
};

struct Variable {
  struct Dimension {
    std::uint64_t size = 0;
    std::optional<std::uint32_t> reference;  // of the variable that gives the size instead
  };

  std::string name;
  std::uint32_t reference = 0;
  Type type = Type::other;
  Causality causality = Causality::other;
  bool is_settable = false;  // before the first step
  Unit unit;
  bool is_difference = false;  // so a unit's offset does not apply
  std::optional<double> min;
  std::optional<double> max;
  std::vector<Dimension> dimensions;
};

struct ModelDescription {
  int version = 0;
  std::string identifier;  // the name of its library
  std::string token;
  std::optional<double> step_s;
  std::optional<double> tolerance;
  /// An alias is a variable of its own.
  std::vector<Variable> variables;
  /// The start values that may be the size of an array, by their references.
  std::map<std::uint32_t, std::uint64_t> sizes;
};

/// Throws InputError, naming `source` and the line.
ModelDescription read_model_description(std::string bytes, const std::string& source);

}  // namespace hilsense::fmi

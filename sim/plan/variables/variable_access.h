#pragma once

#include <vector>

#include "kernels/table_builder.h"
#include "sim/formats/config/section.h"
#include "sim/plan/variables/variables.h"

namespace hilsense {

/// Joins one sensor's model to the variables that its settings name, and notes which they are.
struct VariableAccess {
  Variables& variables;
  TableBuilder& tables;
  std::uint32_t instances = 1;

  std::vector<std::uint32_t> used{};
  std::int64_t look_back_ns = 0;  // before a sample's own time

  /// In the setting's unit. It does not exist if the key is absent or wrong.
  VariableReader read(Section& section, const Setting& setting);
  /// In the variable's own unit, which it gives in `unit`.
  VariableReader read_raw(Section& section, const Setting& setting, std::string& unit);
  /// In turns a second, with its integral.
  VariableReader read_shaft(Section& section, const Setting& setting);
  /// Likewise, but one for each element, which all instances share.
  std::vector<VariableReader> read_shafts(Section& section, const Setting& setting);
  VariableReader reader_of(const Variables::Found& found);
  VariableReader shaft_of(const Variables::Found& found);
};

}  // namespace hilsense

#include "models/variable_probe.h"

#include <algorithm>

#include "sim/plan/sensors/setup.h"

namespace hilsense {

/// Its section is the variable's own.
template <>
VariableProbe read_model<VariableProbe>(Section& sensor, const Setup& setup) {
  const Variables::Found found = setup.variables.variables.find(sensor.name());
  VariableProbe probe{setup.variables.reader_of(found)};
  std::ranges::copy(setup.variables.variables[found.variable].unit, probe.unit.begin());
  return probe;
}

}  // namespace hilsense

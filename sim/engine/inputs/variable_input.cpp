#include "sim/engine/inputs/variable_input.h"

#include <algorithm>
#include <bit>

namespace hilsense {

VariableInput::VariableInput(const VariablePlan& variable, Tables constants)
    : LiveInput(variable.name, variable.ring_shape(),
                {variable.max_age_ns, variable.on_stale, !variable.plant.empty(), true}),
      variable_(variable) {
  ring().begin_attempt();
  std::ranges::copy(constants[variable.source.values],
                    ring().next() + VariableSource::heading_numbers);
  publish(0, !variable.is_shaft);
}

const double* VariableInput::find_unusable(std::span<const double> values) {
  const auto found = std::ranges::find_if(
      values, [](double value) { return !(std::abs(value) <= Range::unbounded); });
  return found != values.end() ? &*found : nullptr;
}

void VariableInput::write(std::int64_t time_ns, std::span<const Piece> pieces, InputFaults faults) {
  ring().begin_attempt();
  const double* last = ring().latest() + VariableSource::heading_numbers;
  double* next = ring().next() + VariableSource::heading_numbers;
  if (pieces[0].elements.count < variable_.count) std::copy_n(last, variable_.count, next);
  for (const auto& [elements, values] : pieces) {
    if (values.size() == 1) {
      std::fill_n(next + elements.first, elements.count, values[0]);
    } else {
      std::ranges::copy(values, next + elements.first);
    }
  }
  for (const InputFault& fault : faults) {
    if (fault.kind != InputFault::Kind::dropout || fault.window.began_ns(time_ns) < 0) continue;
    if (fault.last + 1 - fault.first == variable_.count) return;
    std::copy(last + fault.first, last + fault.last + 1, next + fault.first);
  }
  const bool has_extras = add_extras(next, last, time_ns, faults);
  ring().next()[VariableSource::stamp] = std::bit_cast<double>(time_ns);
  last_ns_ = time_ns;
  publish(time_ns, !has_extras);
}

bool VariableInput::add_extras(double* next, const double* last, std::int64_t time_ns,
                               InputFaults faults) const {
  const std::uint32_t count = variable_.count;
  if (variable_.is_shaft) {
    for (std::uint32_t i = 0; i < count; ++i)
      next[count + i] = last[count + i] + last[i] * seconds(time_ns - last_ns_);
    return true;
  }
  bool holds = false;
  for (const InputFault& fault : faults) {
    if (fault.kind != InputFault::Kind::hold || fault.window.began_ns(time_ns) < 0) continue;
    holds = true;
    for (std::uint32_t i = fault.first; i <= fault.last; ++i) {
      const std::int64_t stuck_ns = faults.began_ns(InputFault::Kind::hold, i, time_ns);
      next[count + i] = last_ns_ <= stuck_ns ? last[i] : last[count + i];
    }
  }
  return holds;
}

}  // namespace hilsense

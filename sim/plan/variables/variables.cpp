#include "sim/plan/variables/variables.h"

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/wire/topics.h"

namespace hilsense {

std::string VariablePlan::source_name() const { return std::string(topics::variables) + name; }

void Variables::add(VariablePlan variable) {
  places_.emplace(variable.name, all_.size());
  all_.push_back(std::move(variable));
}

std::optional<std::uint32_t> Variables::place_of(std::string_view name) const {
  const auto found = places_.find(name);
  return found != places_.end() ? std::optional(found->second) : std::nullopt;
}

Variables::Found Variables::find(std::string_view text) const {
  const Subscripted wanted(text);
  if (const std::optional<std::uint32_t> place = place_of(wanted.name)) {
    const VariablePlan& variable = all_[*place];
    return {find_elements(wanted.subscript, variable.count, variable.names,
                          "the elements of " + variable.name),
            *place};
  }
  std::vector<std::string> names;
  names.reserve(all_.size());
  for (const VariablePlan& variable : all_) names.push_back(variable.name);
  throw InputError("there is no variable " + in_quotes(wanted.name) +
                   suggestion(wanted.name, names));
}

}  // namespace hilsense

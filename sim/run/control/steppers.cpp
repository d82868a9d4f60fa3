#include "sim/run/control/steppers.h"

#include <algorithm>
#include <utility>

#include "kernels/host/host_clock.h"
#include "sim/base/errors.h"
#include "sim/base/text/strings.h"

namespace hilsense {

void Steppers::join(const std::string& name, std::int64_t now_ns) {
  constexpr std::size_t most = 1000;
  if (name.empty() || name.size() > most || by_name_.size() == most)
    throw InputError("up to 1,000 may join, each with a name of 1 to 1,000 bytes");
  by_name_.insert_or_assign(name, Stepper{now_ns});
}

void Steppers::check_may_step(const std::string& name) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) throw InputError(in_quotes(name) + " has not joined");
  if (found->second.step.answer) throw InputError(in_quotes(name) + " has a step under way");
}

void Steppers::allow(const std::string& name, std::int64_t until_ns, Step step) {
  by_name_.at(name) = {until_ns, std::move(step)};
}

std::int64_t Steppers::allowed_ns() const {
  std::int64_t time_ns = by_name_.empty() ? 0 : never;
  for (const auto& entry : by_name_) time_ns = std::min(time_ns, entry.second.until_ns);
  return time_ns;
}

bool Steppers::has_step_until(std::int64_t time_ns) const {
  return std::ranges::any_of(by_name_, [&](const auto& entry) {
    return entry.second.step.answer && entry.second.until_ns <= time_ns;
  });
}

std::vector<Steppers::Step> Steppers::take_steps(std::int64_t time_ns) {
  std::vector<Step> steps;
  for (auto& [name, stepper] : by_name_) {
    if (stepper.step.answer && stepper.until_ns <= time_ns)
      steps.push_back(std::exchange(stepper.step, {}));
  }
  return steps;
}

std::vector<std::string> Steppers::awaited() const {
  std::vector<std::string> names;
  if (!has_step_until(never)) return names;
  for (const auto& [name, stepper] : by_name_) {
    if (!stepper.step.answer) names.push_back("the step of " + printable(name));
  }
  return names;
}

}  // namespace hilsense

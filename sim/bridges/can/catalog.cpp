#include "sim/bridges/can/catalog.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/can/signal_coding.h"
#include "sim/wire/elements.h"

namespace hilsense::bridges::can {

std::string Catalog::remark(const Found& found, const std::string& cause) const {
  return fmt::format("{}:{}: {}.{}: {}", file_, found.signal->line, found.message->name,
                     found.signal->name, cause);
}

std::vector<const dbc::Message*> Catalog::messages(const std::string& pattern) const {
  std::vector<const dbc::Message*> found;
  std::set<std::string_view> seen;
  const std::string start = pattern.substr(0, pattern.find_first_of("*?[\\"));
  for (auto next = by_name_.lower_bound(start);
       next != by_name_.end() && next->first.starts_with(start); ++next) {
    const dbc::Message& message = *next->second;
    if (!matches(message.name, pattern)) continue;
    std::optional<dbc::Problem> problem = message.problem;
    if (!seen.insert(message.name).second)
      problem = {message.line, "an earlier message has the same name"};
    if (problem)
      throw InputError(
          fmt::format("{}:{}: {}: {}", file_, problem->line, message.name, problem->cause));
    found.push_back(&message);
  }
  std::ranges::stable_sort(found, {}, [&](const dbc::Message* message) {
    return std::pair(number_in(message->name, pattern), message->id);
  });
  if (!found.empty()) return found;
  std::vector<std::string> names;
  names.reserve(database_.messages.size());
  for (const dbc::Message& message : database_.messages) names.push_back(message.name);
  throw InputError(file_ + " has no message " + in_quotes(pattern) + suggestion(pattern, names));
}

void Catalog::check(const Found& found) const {
  if (const auto problem = problem_with(*found.signal, *found.message))
    throw InputError(remark(found, *problem));
  if (!found.signal->multiplexer) return;
  const dbc::Signal& multiplexer = found.message->signals[*found.signal->multiplexer];
  check({found.message, &multiplexer});
  if (found.signal->ranges[0].first > all_ones(multiplexer.bits))
    throw InputError(remark(found, multiplexer.name + " has too few bits to select it"));
}

std::vector<Catalog::Found> Catalog::signals(std::span<const dbc::Message* const> messages,
                                             const std::string& pattern) const {
  const auto number_of = [&](const Found& one) { return number_in(one.signal->name, pattern); };
  std::vector<Found> found;
  std::vector<std::string> names;
  std::set<std::optional<std::uint64_t>> numbers;
  for (const dbc::Message* message : messages) {
    const std::ptrdiff_t before = std::ssize(found);
    for (const dbc::Signal& signal : message->signals) {
      names.push_back(signal.name);
      if (signal.name != pattern && !number_of({message, &signal})) continue;
      check(found.emplace_back(Found{message, &signal}));
      numbers.insert(number_of(found.back()));
    }
    std::ranges::stable_sort(found.begin() + before, found.end(), {}, number_of);
  }
  if (numbers.size() == found.size()) std::ranges::stable_sort(found, {}, number_of);
  if (!found.empty()) return found;
  throw InputError(fmt::format("{} has no signal {}{}", messages[0]->name, in_quotes(pattern),
                               suggestion(pattern, names)));
}

const dbc::Signal& Catalog::signal(const dbc::Message& message, const std::string& name) const {
  const std::vector<Found> found = signals(std::array{&message}, name);
  if (found.size() > 1)
    throw InputError(in_quotes(name) + " names several signals of " + message.name);
  return *found[0].signal;
}

Conversion Catalog::conversion_to(const Found& found, const std::string& unit,
                                  const std::optional<std::string>& stated_unit,
                                  Section& section) const {
  const std::string own = stated_unit.value_or(found.signal->unit);
  if (unit.empty()) return {};
  const std::string advice = "; state the signal's own unit, as in {value: ..., unit: ...}";
  if (!is_unit(own) || own.empty()) {
    if (stated_unit && !own.empty()) throw InputError(in_quotes(own) + " is not a known unit");
    const std::string cause =
        own.empty() ? "it has no unit" : "its unit " + in_quotes(own) + " is not known";
    if (!stated_unit)
      section.warn("", remark(found, cause + ", so it is taken as " + unit + advice));
    return {};
  }
  if (const std::optional<Conversion> to = try_conversion(own, unit)) return to->inverse();
  throw InputError(
      remark(found, fmt::format("it is in {}, and the value in {}; if the DBC is wrong{}",
                                in_quotes(own), unit, "," + advice.substr(1))));
}

}  // namespace hilsense::bridges::can

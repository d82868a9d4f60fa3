#include "sim/wire/elements.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

std::optional<std::uint64_t> all_digits(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

Subscripted::Subscripted(std::string_view text) : name(trimmed(text)) {
  const std::size_t open = name.rfind('[');
  if (open == npos || !name.ends_with(']')) return;
  subscript = trimmed(name.substr(open + 1, name.size() - open - 2));
  name = trimmed(name.substr(0, open));
}

Elements find_elements(std::string_view subscript, std::uint32_t count,
                       std::span<const std::string> names, std::string_view owner) {
  if (subscript == "*") return {0, count};
  if (const auto named = std::ranges::find(names, subscript); named != names.end())
    return {static_cast<std::uint32_t>(named - names.begin()), 1};
  const std::size_t dash = subscript.find('-', 1);
  const auto first = all_digits(trimmed(subscript.substr(0, dash)));
  const auto last = dash == npos ? first : all_digits(trimmed(subscript.substr(dash + 1)));
  if (first && last && *first <= *last && *last < count)
    return {static_cast<std::uint32_t>(*first), static_cast<std::uint32_t>(*last - *first + 1)};
  throw InputError(fmt::format("{} is not within {}, 0-{}{}", in_quotes(subscript),
                               printable(owner), count - 1,
                               first ? "" : suggestion(subscript, names)));
}

VariableElements find_variable(std::string_view text, const v1::Describe& run) {
  const Subscripted wanted(text);
  std::vector<std::string> names;
  if (const auto info = std::ranges::find(run.variables(), wanted.name, &v1::VariableInfo::name);
      info != run.variables().end()) {
    names.assign(info->names().begin(), info->names().end());
    return {
        find_elements(wanted.subscript, info->count(), names, "the elements of " + info->name()),
        *info};
  }
  for (const v1::VariableInfo& info : run.variables()) names.push_back(info.name());
  throw InputError("there is no variable " + in_quotes(wanted.name) +
                   suggestion(wanted.name, names));
}

VariableElements find_writable_variable(std::string_view text, const v1::Describe& run) {
  VariableElements found = find_variable(text, run);
  if (!found.variable.is_writable())
    throw InputError(in_quotes(found.variable.name()) + " is scripted, or a plant writes it");
  return found;
}

std::optional<std::uint64_t> number_in(std::string_view name, std::string_view pattern) {
  const std::size_t star = pattern.find('*');
  if (star == npos || name.size() < pattern.size() || !name.starts_with(pattern.substr(0, star)) ||
      !name.ends_with(pattern.substr(star + 1)))
    return std::nullopt;
  return all_digits(name.substr(star, name.size() - pattern.size() + 1));
}

}  // namespace hilsense

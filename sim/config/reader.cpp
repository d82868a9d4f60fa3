#include "sim/config/reader.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "sim/config/section.h"
#include "sim/errors.h"
#include "sim/text/strings.h"

namespace hilsense {

Section Reader::root(const Node& document) { return {*this, &document, "", document.location}; }

void Reader::add_error(const Location& location, const std::string& path,
                       const std::string& cause) {
  errors_.push_back({location, fmt::format("{}: {}{}{}", location.text(), path,
                                           path.empty() ? "" : ": ", cause)});
}

void Reader::check_keys(const Scope& scope) {
  std::vector<std::vector<std::string>> missing = scope.missing;
  std::map<std::string_view, const Node*> seen;
  for (const Node& child : scope.node != nullptr ? scope.node->children : std::span<const Node>()) {
    const auto [first, is_new] = seen.emplace(child.key, &child);
    if (!is_new) {
      add_error(child.location, scope.path,
                fmt::format("duplicate key {}, first given on line {}", in_quotes(child.key),
                            first->second->location.line));
    } else if (!scope.accepts_any_key && std::ranges::count(scope.keys, child.key) == 0) {
      add_error(child.location, scope.path,
                "unknown key " + in_quotes(child.key) + suggestion(child.key, scope.keys));
      const std::string meant = nearest(child.key, scope.keys).value_or("");
      std::erase_if(missing, [&](const auto& keys) { return std::ranges::count(keys, meant) > 0; });
    }
  }
  for (const std::vector<std::string>& keys : missing) {
    add_error(scope.location, scope.path,
              keys.size() == 1 ? "'" + keys[0] + "' is missing"
                               : "it needs one of: " + joined(keys, ", "));
  }
}

void Reader::finish() {
  constexpr std::size_t most_shown = 100;
  for (const Scope& scope : scopes_) check_keys(scope);
  if (errors_.empty()) return;
  std::ranges::stable_sort(errors_, {}, [](const Error& error) { return error.location.line; });
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(errors_.size(), most_shown); ++i) {
    lines.push_back(errors_[i].text);
  }
  if (errors_.size() > most_shown) {
    lines.push_back(fmt::format("and {} more errors", errors_.size() - most_shown));
  }
  throw InputError(joined(lines, "\n"));
}

}  // namespace hilsense

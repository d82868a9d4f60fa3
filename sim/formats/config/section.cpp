// A section's structure and rules. Its typed values are in section_values.cpp.
#include "sim/formats/config/section.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"

namespace hilsense {
namespace {

std::string describe(const Range& range) {
  const bool has_lowest = range.lowest > -Range::unbounded;
  const bool has_highest = range.highest < Range::unbounded;
  if (!has_lowest) return has_highest ? fmt::format("at most {:.9g}", range.highest) : "";
  if (!has_highest) {
    return fmt::format("{} {:.9g}", range.excludes_lowest ? "above" : "at least", range.lowest);
  }
  if (range.excludes_lowest) {
    return fmt::format("above {:.9g}, at most {:.9g}", range.lowest, range.highest);
  }
  return fmt::format("{:.9g} to {:.9g}", range.lowest, range.highest);
}

constexpr std::size_t most_items = 100'000;
constexpr std::size_t most_named = 50'000;

/// Ends the reading at once, before memory is spent on them.
void check_length(const Node& collection, const std::string& path, std::size_t most) {
  if (collection.children.size() <= most) return;
  throw InputError(fmt::format("{}: {}: it has {} entries, and the limit is {}",
                               collection.location.text(), path, collection.children.size(), most));
}

}  // namespace

Section::Section(Reader& reader, const Node* node, std::string path, const Location& around)
    : reader_(&reader), scope_(&reader.scopes_.emplace_back()) {
  scope_->path = std::move(path);
  scope_->location = node != nullptr ? node->location : around;
  if (node == nullptr || node->kind == Node::Kind::map || node->kind == Node::Kind::empty) {
    scope_->node = node;
    return;
  }
  std::string message =
      fmt::format("expected `key: value` settings, not {}",
                  node->kind == Node::Kind::list ? "a list" : in_quotes(node->scalar));
  if (node->scalar.find(':') != std::string::npos) message += "; put a space after each colon";
  if (lower_case(node->scalar) == "true") message += "; `{}` takes the defaults";
  error("", message);
  scope_->is_broken = true;
}

const Node* Section::find(std::string_view key) const {
  return scope_->node != nullptr ? scope_->node->find(key) : nullptr;
}

bool Section::has_scalar(std::string_view key) const {
  return has(key) && find(key)->kind == Node::Kind::scalar;
}

std::string Section::path_of(std::string_view key) const {
  return fmt::format("{}{}{}", scope_->path, scope_->path.empty() || key.empty() ? "" : ".", key);
}

const Location& Section::location_of(std::string_view key) const {
  const Node* entry = has(key) ? find(key) : nullptr;
  return entry != nullptr ? entry->location : scope_->location;
}

Declaration& Section::declare(const Setting& setting, const std::string& fallback) {
  reader_->allow_key(*scope_, setting.key);
  const Node* node = find(setting.key);
  // A file with thousands of sensors would otherwise keep every unused setting of each.
  if (node == nullptr && !documenting()) return reader_->unused_;
  reader_->declarations_.push_back({scope_->path, reader_->kept(setting.key),
                                    reader_->kept(setting.help), reader_->kept(setting.unit.symbol),
                                    reader_->kept(describe(setting.range)), reader_->kept(fallback),
                                    "", false, node});
  return reader_->declarations_.back();
}

void Section::read(const Setting& setting, const std::string& fallback,
                   const std::function<std::string(const Node&)>& parse) {
  Declaration& declaration = declare(setting, fallback);
  const Node* node = find(setting.key);
  if (node == nullptr) return;
  guard(setting.key, [&] {
    if (node->kind == Node::Kind::empty) throw InputError("it has no value");
    declaration.value = parse(*node);
  });
}

Section Section::child(const Setting& setting) {
  declare(setting, "").is_section = true;
  return {*reader_, find(setting.key), path_of(setting.key), scope_->location};
}

std::vector<Section> Section::items(const Setting& setting) {
  const Node* list = find(setting.key);
  // With every item commented out, a list is left without a value.
  if (list != nullptr && list->kind != Node::Kind::list && list->kind != Node::Kind::empty)
    return {child(setting)};
  declare(setting, "").is_section = true;
  std::vector<Section> sections;
  if (documenting())
    sections.emplace_back(*reader_, nullptr, path_of(setting.key) + "[]", Location{});
  if (list == nullptr) return sections;
  check_length(*list, path_of(setting.key), most_items);
  for (const Node& item : list->children) {
    sections.emplace_back(*reader_, &item,
                          fmt::format("{}.{}", path_of(setting.key), sections.size()),
                          list->location);
  }
  return sections;
}

std::vector<Section> Section::named(const Setting& setting) {
  Section map = child(setting);
  map.scope_->accepts_any_key = true;
  std::vector<Section> sections;
  if (documenting()) sections.emplace_back(*reader_, nullptr, map.path_of("<name>"), Location{});
  if (!map.given()) return sections;
  check_length(*map.scope_->node, map.scope_->path, most_named);
  for (const Node& entry : map.scope_->node->children) {
    sections.emplace_back(*reader_, &entry, map.path_of(printable(entry.key)), entry.location);
  }
  return sections;
}

void Section::entries(const Setting& setting,
                      const std::function<std::string(const Node&)>& parse) {
  constexpr std::size_t most_entries = 10'000;
  Section map = child(setting);
  map.scope_->accepts_any_key = true;
  if (!map.given()) return;
  check_length(*map.scope_->node, map.scope_->path, most_entries);
  for (const Node& entry : map.scope_->node->children) map.read({entry.key, ""}, "", parse);
}

void Section::one_of(const std::vector<Alternative>& alternatives) {
  std::vector<std::string> names;
  int chosen = 0;
  for (const Alternative& alternative : alternatives) {
    names.push_back(alternative.name);
    reader_->allow_key(*scope_, alternative.name);
    if (has(alternative.name)) ++chosen;
    if (has(alternative.name) || documenting()) alternative.read(*this);
  }
  if (chosen > 1) error("", "expected exactly one of: " + joined(names, ", "));
  if (chosen == 0 && given()) scope_->missing.push_back(names);
}

void Section::require(std::string_view key) {
  if (documenting()) {
    for (Declaration& declaration : reader_->declarations_) {
      if (declaration.section == scope_->path && declaration.key == key)
        declaration.fallback = "required";
    }
  }
  if (!has(key) && !scope_->is_broken) scope_->missing.push_back({std::string(key)});
}

void Section::only_with(std::string_view key, bool has_effect, std::string_view needed) {
  if (has(key) && !has_effect && find(key)->preset_depth == 0)
    error(key, fmt::format("it has no effect without {}", needed));
}

bool Section::prefers(std::string_view key, std::string_view other) {
  if (!has(key) || !has(other)) return has(key);
  if (find(key)->preset_depth == find(other)->preset_depth)
    error(other, fmt::format("give either '{}' or '{}'", key, other));
  return find(key)->preset_depth < find(other)->preset_depth;
}

void Section::inherit(Node preset) {
  Node& merged = reader_->merged_.emplace_back(*scope_->node);
  merge_beneath(merged, std::move(preset));
  scope_->node = &merged;
}

void Section::error(std::string_view key, const std::string& cause) {
  reader_->add_error(location_of(key), path_of(key), cause);
}

void Section::warn(std::string_view key, const std::string& cause) {
  raise_warning(printable(fmt::format("{}: {}: {}", location_of(key).text(), path_of(key), cause)));
}

void Section::note(const std::string& assumption) {
  reader_->notes_.push_back(printable(fmt::format("{}: {}", scope_->path, assumption)));
}

void Section::give_up(const std::string& excess) const {
  throw InputError(fmt::format("{}: with {}, {}", scope_->location.text(),
                               in_quotes(name().empty() ? scope_->path : name()), excess));
}

void Section::guard(std::string_view key, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& problem) {
    error(key, problem.what());
  }
}

}  // namespace hilsense

#include "sim/formats/config/node.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/locate.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

/// The child that one step of an override's path names, created if it is a new key.
Node& step_into(Node& node, std::string_view step, const Location& location) {
  if (node.kind == Node::Kind::list) {
    std::size_t index = SIZE_MAX;
    const char* end = std::from_chars(step.begin(), step.end(), index).ptr;
    if (end == step.end() && index < node.children.size()) return node.children[index];
    throw InputError(fmt::format("{}: {} is not an index into a list of {}; they count from 0",
                                 location.text(), in_quotes(step), node.children.size()));
  }
  if (node.kind == Node::Kind::scalar) {
    throw InputError(fmt::format("{}: {} is a single value, so it has no {}", location.text(),
                                 in_quotes(node.key), in_quotes(step)));
  }
  node.kind = Node::Kind::map;
  if (Node* child = node.find(step)) return *child;
  node.children.push_back({Node::Kind::empty, std::string(step), "", {}, location});
  return node.children.back();
}

/// An override may add a sensor or a platform, so a wrong name shows only in what the new one
/// lacks.
std::string hint_at_new_name(const Node& root, const std::vector<std::string_view>& steps) {
  const Node* group = root.find(steps[0]);
  if (steps.size() < 3 || group == nullptr || group->kind != Node::Kind::map ||
      group->children.empty() || group->find(steps[1]) != nullptr)
    return "";
  std::vector<std::string> names;
  std::optional<std::string> meant;
  for (const Node& entry : group->children) {
    names.push_back(entry.key);
    if (!meant && entry.key.ends_with("/" + std::string(steps[1]))) meant = entry.key;
  }
  if (!meant) meant = nearest(steps[1], names);
  return "; this adds a new " + in_quotes(steps[1]) +
         (meant ? "; did you mean " + in_quotes(*meant) + "?" : " beside " + joined(names, ", "));
}

}  // namespace

std::string Location::text() const {
  if (!source) return "";
  return line == 0 ? source->name : fmt::format("{}:{}", source->name, line);
}

const Node* Node::find(std::string_view child_key) const {
  if (kind != Kind::map) return nullptr;
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view child_key) {
  return const_cast<Node*>(std::as_const(*this).find(child_key));
}

const std::string& scalar_of(const Node& node) {
  if (node.kind != Node::Kind::scalar) throw InputError("expected a single value");
  return node.scalar;
}

std::filesystem::path path_in(const Node& node) {
  if (std::ranges::any_of(node.scalar, [](unsigned char c) { return c < ' '; })) {
    throw InputError(in_quotes(node.scalar) +
                     " holds a control character; a backslash between double quotes begins an "
                     "escape, so use '/' or single quotes");
  }
  return locate(node.location.source->folder, node.scalar);
}

void merge_beneath(Node& map, Node defaults) {
  map.children.reserve(map.children.size() + defaults.children.size());  // `own` points into it
  std::map<std::string_view, Node*> own;
  for (Node& entry : map.children) own.emplace(entry.key, &entry);
  std::map<std::string, std::size_t> places;
  for (Node& entry : defaults.children) {
    places.emplace(entry.key, places.size());
    // A key that the defaults give twice stays so, for the reader to report.
    if (const auto given = own.find(entry.key); given == own.end()) {
      map.children.push_back(std::move(entry));
    } else if (given->second->kind == Node::Kind::map && entry.kind == Node::Kind::map) {
      merge_beneath(*given->second, std::move(entry));
    }
  }
  std::ranges::stable_sort(map.children, {}, [&](const Node& entry) {
    const auto found = places.find(entry.key);
    return found == places.end() ? places.size() : found->second;
  });
}

void apply_override(Node& root, std::string_view assignment, const std::string& option) {
  const std::size_t equals = assignment.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw InputError(option + ": expected KEY=VALUE, as in sensors.imu.rate=2kHz");
  }
  constexpr std::size_t most_steps = 64;
  const std::vector<std::string_view> steps = split(trimmed(assignment.substr(0, equals)), '.');
  if (steps.size() > most_steps)
    throw InputError(fmt::format("{}: nested over {} deep", option, most_steps));
  Node value =
      parse_yaml(assignment.substr(equals + 1), {option, {}, hint_at_new_name(root, steps)}, false);
  Node* target = &root;
  for (const std::string_view step : steps) target = &step_into(*target, step, value.location);
  value.key = target->key;
  *target = std::move(value);
}

}  // namespace hilsense

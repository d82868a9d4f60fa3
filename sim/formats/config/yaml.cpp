// Reads YAML however it is indented, and writes it.
#include <algorithm>
#include <optional>

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include "sim/base/errors.h"
#include "sim/base/text/encoding.h"
#include "sim/base/text/files.h"
#include "sim/formats/config/node.h"
#include "sim/formats/config/yaml_text.h"
#include "sim/formats/config/yaml_tree.h"

namespace hilsense {
namespace {

constexpr std::size_t most_file_bytes = 16'000'000;

Node parse_with_tabs_of(std::size_t tab_width, std::string_view text, Source source,
                        bool has_lines) try {
  return build_tree(tidied_yaml(text, tab_width), std::move(source), has_lines);
} catch (const SyntaxError& error) {
  throw SyntaxError(error.what() + hint_at_slip(text, error.line), error.line);
}

std::size_t empty_values(const Node& node) {
  std::size_t count = node.kind == Node::Kind::empty ? 1 : 0;
  for (const Node& child : node.children) count += empty_values(child);
  return count;
}

bool are_alike(const Node& a, const Node& b) {
  return a.kind == b.kind && a.key == b.key && a.scalar == b.scalar &&
         std::ranges::equal(a.children, b.children, are_alike);
}

/// Tries the usual widths of a tab. One that leaves more keys without a value is not the author's.
std::optional<Node> parse_with_any_tabs(std::string_view text, const Source& source,
                                        bool has_lines) {
  std::optional<Node> best;
  bool is_ambiguous = false;
  for (const std::size_t tab_width : {2, 4, 8}) {
    try {
      Node reading = parse_with_tabs_of(tab_width, text, source, has_lines);
      if (!best || empty_values(reading) < empty_values(*best)) {
        best = std::move(reading);
        is_ambiguous = false;
      } else if (empty_values(reading) == empty_values(*best)) {
        is_ambiguous |= !are_alike(reading, *best);
      }
    } catch (const SyntaxError&) {
      continue;
    }
  }
  return is_ambiguous ? std::nullopt : std::move(best);
}

void emit_flow(const Node& node, YAML::Emitter& emitter) {
  const bool is_map = node.kind == Node::Kind::map;
  if (node.kind == Node::Kind::empty) return void(emitter << YAML::Null);
  if (node.kind == Node::Kind::scalar) return void(emitter << node.scalar);
  emitter << YAML::Flow << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  for (const Node& child : node.children) {
    if (is_map) emitter << child.key;
    emit_flow(child, emitter);
  }
  emitter << (is_map ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

Node parse_yaml(std::string_view text, Source source, bool has_lines) {
  const int odd_line = line_of_odd_tab(text);
  if (odd_line == 0) return parse_with_tabs_of(2, text, std::move(source), has_lines);
  if (std::optional<Node> root = parse_with_any_tabs(text, source, has_lines))
    return std::move(*root);
  throw InputError(
      fmt::format("{}:{}: this line is indented with a tab and others with spaces, "
                  "which leaves its depth unclear",
                  source.name, odd_line));
}

std::string to_flow_yaml(const Node& node) {
  YAML::Emitter emitter;
  emitter.SetStringFormat(YAML::DoubleQuoted);
  emit_flow(node, emitter);
  return emitter.c_str();
}

Node load_yaml(const std::filesystem::path& path) {
  const std::string written = to_utf8(read_file(path, most_file_bytes), path.string());
  return parse_yaml(decode_text(written, path.string()),
                    {path.string(), path.parent_path(), "", altered_scalars(written)});
}

}  // namespace hilsense

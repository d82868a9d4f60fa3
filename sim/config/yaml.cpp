// From YAML text to a tree of nodes.
#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "sim/config/node.h"
#include "sim/errors.h"
#include "sim/text/files.h"
#include "sim/text/strings.h"

namespace hilsense {
namespace {

constexpr std::size_t most_file_bytes = 16'000'000;
constexpr std::size_t most_values = 2'000'000;  // with every alias expanded
constexpr std::size_t deepest_nesting = 64;

/// Builds the tree from the parser's events, so that limits apply before memory is spent.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(Source source, bool has_lines)
      : source_(std::make_shared<Source>(std::move(source))), has_lines_(has_lines) {
    root_.location = {source_, has_lines ? 1 : 0};
  }

  Node take_root() { return std::move(root_); }
  Location at(const YAML::Mark& mark) const { return {source_, has_lines_ ? mark.line + 1 : 0}; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({Node::Kind::empty, "", "", {}, at(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add({Node::Kind::scalar, "", value, {}, at(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(at(mark), "an alias may not be used inside its own anchor");
    count_copy(found->second, at(mark), open_.size());
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;  // that awaits its value
  };

  [[noreturn]] static void fail(const Location& location, std::string_view cause) {
    throw InputError(fmt::format("{}: {}", location.text(), cause));
  }

  void count(const Node& node, const Location& location, std::size_t depth) {
    values_ += 1 + (node.key.size() + node.scalar.size()) / sizeof(Node);
    if (values_ > most_values) fail(location, fmt::format("over {} values", most_values));
    if (depth > deepest_nesting)
      fail(location, fmt::format("nested over {} deep", deepest_nesting));
  }

  void count_copy(const Node& node, const Location& location, std::size_t depth) {
    count(node, location, depth);
    for (const Node& child : node.children) count_copy(child, location, depth + 1);
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({{kind, "", "", {}, at(mark)}, anchor, std::nullopt});
    count(open_.back().node, at(mark), open_.size());
  }

  void close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    resolve_merges(done.node);
    add(std::move(done.node), done.anchor);
  }

  /// Replaces `<<: map` and `<<: [maps]` by those of their entries that the map lacks.
  static void resolve_merges(Node& map) {
    while (Node* entry = map.find("<<")) {
      Node merged = std::move(*entry);
      map.children.erase(map.children.begin() + (entry - map.children.data()));
      if (merged.kind != Node::Kind::list) merged.children = {Node(merged)};
      for (Node& from : merged.children) {
        if (from.kind != Node::Kind::map)
          fail(merged.location, "'<<' takes a map or a list of maps");
        for (Node& child : from.children) {
          if (map.find(child.key) == nullptr) map.children.push_back(std::move(child));
        }
      }
    }
  }

  void add(Node node, YAML::anchor_t anchor) {
    count(node, node.location, 0);
    if (anchor != YAML::NullAnchor) {
      count_copy(node, node.location, 0);
      anchors_[anchor] = node;
    }
    if (open_.empty()) return set_root(std::move(node));
    Collection& parent = open_.back();
    if (parent.node.kind == Node::Kind::map) {
      if (!parent.key) {
        if (node.kind != Node::Kind::scalar) fail(node.location, "a key must be plain text");
        parent.key = std::move(node);
        return;
      }
      node.key = std::move(parent.key->scalar);
      node.location = parent.key->location;
      parent.key.reset();
    }
    parent.node.children.push_back(std::move(node));
  }

  void set_root(Node node) {
    if (node.kind == Node::Kind::empty) return;
    if (root_.kind != Node::Kind::empty) fail(node.location, "a second YAML document begins here");
    root_ = std::move(node);
  }

  std::shared_ptr<const Source> source_;
  bool has_lines_;
  Node root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t values_ = 0;
};

/// YAML forbids tabs in indentation, but a file that is indented with tabs alone is unambiguous.
std::string without_tab_indentation(std::string_view text, const std::string& name) {
  std::string result;
  int line_number = 0;
  int first_tab_line = 0;
  bool indents_with_spaces = false;
  for (const std::string_view line : split(text, '\n')) {
    ++line_number;
    const std::string_view content = trimmed(line);
    const std::string indent(line.substr(0, line.find_first_not_of(" \t")));
    if (!content.empty() && !content.starts_with('#')) {
      if (first_tab_line == 0 && indent.find('\t') != std::string::npos)
        first_tab_line = line_number;
      indents_with_spaces |= indent.starts_with(' ');
    }
    result.append(replaced(indent, "\t", "  ")).append(line.substr(indent.size())) += '\n';
  }
  if (first_tab_line != 0 && indents_with_spaces) {
    throw InputError(fmt::format("{}:{}: this line is indented with a tab and others with spaces",
                                 name, first_tab_line));
  }
  return result;
}

}  // namespace

Node parse_yaml(std::string_view text, Source source, bool has_lines) {
  // OpenCV begins its files with a directive that is not quite YAML.
  if (text.starts_with("%YAML:")) text.remove_prefix(std::min(text.find('\n'), text.size()));
  std::istringstream stream(without_tab_indentation(text, source.name));
  TreeBuilder builder(std::move(source), has_lines);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError(
        fmt::format("{}: not valid YAML: {}", builder.at(error.mark).text(), error.msg));
  }
  return builder.take_root();
}

Node load_yaml(const std::filesystem::path& path) {
  return parse_yaml(read_text(path, most_file_bytes), {path.string(), path.parent_path()});
}

}  // namespace hilsense

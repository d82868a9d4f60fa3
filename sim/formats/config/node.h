// A YAML document as a plain tree in which every value knows where it came from.
#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace hilsense {

struct Source {
  std::string name;              // a file's path, or a command-line option
  std::filesystem::path folder;  // where its relative paths start
  std::string hint{};            // for the error if a map that it makes lacks a key
  /// Keys and values that were written with typographic characters, as they are read.
  std::set<std::string> altered{};
};

struct Location {
  std::shared_ptr<const Source> source;
  int line = 0;  // 0 where there are no lines

  std::string source_name() const { return source ? source->name : ""; }
  /// "rig.yaml:12"
  std::string text() const;
};

struct Node {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string key;  // in its parent, if that is a map
  std::string scalar;
  std::vector<Node> children;
  Location location;     // of the key, if it has one
  int preset_depth = 0;  // how many presets lie between it and the rate file

  const Node* find(std::string_view child_key) const;
  Node* find(std::string_view child_key);
};

/// Resolves aliases and `<<` merges, and keeps duplicate keys for the reader to report.
/// Throws InputError for bad syntax, and for a document that is unreasonably deep or large.
Node parse_yaml(std::string_view text, Source source, bool has_lines = true);

Node load_yaml(const std::filesystem::path& path);

/// On one line.
std::string to_flow_yaml(const Node& node);

/// Throws InputError if it is not a scalar.
const std::string& scalar_of(const Node& node);

/// The file that a scalar names, relative to the document that it stands in.
std::filesystem::path path_in(const Node& node);

/// Gives `map` each entry of `defaults` that it lacks, at every level, and their order.
void merge_beneath(Node& map, Node defaults);

/// Applies KEY=VALUE, where KEY is a dotted path such as sensors.imu.signal.0.sine.amplitude.
void apply_override(Node& root, std::string_view assignment, const std::string& option);

}  // namespace hilsense

#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "models/motion/motion.h"
#include "sim/formats/tables/xml_file.h"

namespace hilsense::gazebo {

struct Document {
  XmlFile file;
  std::filesystem::path folder;
  std::set<pugi::xml_node> read{};
  std::set<pugi::xml_node> entered{};  // something within them was read
};

/// An element of SDF or URDF, or a missing one. It remembers what was read, so that the rest can be
/// named. A path is as in "noise/stddev", or "origin/@xyz" for an attribute.
class Element {
 public:
  Element() = default;
  Element(Document& document, pugi::xml_node node) : document_(&document), node_(node) {}

  explicit operator bool() const { return !node_.empty(); }
  bool operator==(const Element& other) const { return node_ == other.node_; }
  bool operator<(const Element& other) const { return node_ < other.node_; }

  std::string_view kind() const { return node_.name(); }
  std::string name() const { return node_.attribute("name").value(); }
  const std::filesystem::path& folder() const { return document_->folder; }
  Element parent() const { return at(node_.parent()); }
  Element operator[](const std::string& path) const;
  /// Of that kind, or else all.
  std::vector<Element> children(std::string_view of_kind = "") const;

  /// About its size in the file.
  std::size_t bytes() const;

  /// Empty if it is missing.
  std::string text(const std::string& path = "") const;
  /// That of the first path that has one.
  std::string any_text(std::initializer_list<const char*> paths) const;
  bool flag(const std::string& path, bool fallback = false) const;
  /// These throw InputError unless it is missing or has finite numbers, as many as are wanted.
  std::vector<double> numbers(const std::string& path, std::size_t least, std::size_t most) const;
  std::optional<double> number(const std::string& path) const;
  std::optional<Vec3> vector(const std::string& path) const;
  /// Red, green and blue, from 0 to 1.
  std::optional<Vec3> colour(const std::string& path) const;

  void mark_read() const;
  /// A remark for each part that was not read, with `path` as its own name.
  std::vector<std::string> unread(const std::string& path) const;
  /// "model.sdf:12: text"
  std::string located(const std::string& text) const { return document_->file.remark(node_, text); }
  InputError error(const std::string& cause) const { return InputError(located(cause)); }

 private:
  Element at(pugi::xml_node node) const { return node ? Element(*document_, node) : Element(); }

  Document* document_ = nullptr;
  pugi::xml_node node_;
};

/// That of an SDF <pose>, whatever it is relative to.
Pose written_pose(const Element& pose);

}  // namespace hilsense::gazebo

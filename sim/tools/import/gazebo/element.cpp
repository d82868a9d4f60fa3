#include "sim/tools/import/gazebo/element.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "sim/base/text/strings.h"

namespace hilsense::gazebo {

Element Element::operator[](const std::string& path) const {
  return at(node_.first_element_by_path(path.substr(0, path.find('@')).c_str()));
}

std::vector<Element> Element::children(std::string_view of_kind) const {
  std::vector<Element> found;
  for (const pugi::xml_node child : node_) {
    if (child.type() == pugi::node_element && (of_kind.empty() || of_kind == child.name()))
      found.push_back(at(child));
  }
  return found;
}

std::size_t Element::bytes() const {
  std::size_t sum = 0;
  const auto add = [&](const auto& part) {
    constexpr std::size_t marks = 4;
    sum += std::strlen(part.name()) + std::strlen(part.value()) + marks;
    return false;
  };
  node_.find_attribute(add);
  node_.find_node([&](pugi::xml_node node) { return add(node) || node.find_attribute(add); });
  return sum;
}

std::string Element::text(const std::string& path) const {
  const Element found = (*this)[path];
  const std::size_t mark = path.find('@');
  if (mark != npos) return std::string(trimmed(found.node_.attribute(&path[mark + 1]).value()));
  found.mark_read();
  return found.node_.child_value();
}

std::string Element::any_text(std::initializer_list<const char*> paths) const {
  std::string first;
  for (const char* path : paths) {
    if (std::string found = text(path); first.empty()) first = std::move(found);
  }
  return first;
}

bool Element::flag(const std::string& path, bool fallback) const {
  const std::string word = lower_case(text(path));
  return word.empty() ? fallback : word == "1" || word == "true";
}

std::vector<double> Element::numbers(const std::string& path, std::size_t least,
                                     std::size_t most) const {
  const std::string all = text(path);
  const Element found = (*this)[path];
  const std::string what = path.empty() ? "a " + std::string(kind()) : replaced(path, "@", "");
  std::vector<double> values;
  for (const std::string_view word : words_of(all))
    values.push_back(
        document_->file.number(found.node_, word, (most > 1 ? "a part of " : "") + what));
  if (!values.empty() && (values.size() < least || values.size() > most))
    throw found.error(fmt::format("{} has {} numbers, not {}", what, most, values.size()));
  return values;
}

std::optional<double> Element::number(const std::string& path) const {
  const std::vector<double> values = numbers(path, 1, 1);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::optional<Vec3> Element::vector(const std::string& path) const {
  const std::vector<double> v = numbers(path, 3, 3);
  return v.empty() ? std::nullopt : std::optional(Vec3{v[0], v[1], v[2]});
}

std::optional<Vec3> Element::colour(const std::string& path) const {
  std::vector<double> rgb = numbers(path, 3, 4);
  for (double& share : rgb) share = std::clamp(share, 0.0, 1.0);
  return rgb.empty() ? std::nullopt : std::optional(Vec3{rgb[0], rgb[1], rgb[2]});
}

void Element::mark_read() const {
  if (!node_) return;
  document_->read.insert(node_);
  pugi::xml_node above = node_.parent();
  while (above && document_->entered.insert(above).second) above = above.parent();
}

std::vector<std::string> Element::unread(const std::string& path) const {
  std::vector<std::string> remarks;
  for (const Element& child : children()) {
    if (document_->read.contains(child.node_)) continue;
    const std::string own = fmt::format("{}/{}", path, child.kind());
    if (document_->entered.contains(child.node_)) {
      std::ranges::move(child.unread(own), std::back_inserter(remarks));
    } else if (child.node_.first_child() || child.node_.first_attribute()) {
      const std::string name = child.name().empty() ? "" : " " + in_quotes(child.name());
      remarks.push_back(child.located(fmt::format("not carried over: {}{}", own, name)));
    }
  }
  return remarks;
}

Pose written_pose(const Element& pose) {
  const bool is_quaternion = pose.text("@rotation_format") == "quat_xyzw";
  const std::size_t size = is_quaternion ? 7 : 6;
  const std::vector<double> v = pose.numbers("", size, size);
  if (v.empty()) return {};
  const Vec3 position{v[0], v[1], v[2]};
  const Vec3 turn{v[3], v[4], v[5]};
  if (!is_quaternion)
    return {position, from_roll_pitch_yaw((pose.flag("@degrees") ? radians_per_degree : 1) * turn)};
  const double length = std::hypot(norm(turn), v[6]);
  if (length == 0) throw pose.error("its quaternion is zero");
  return {position, {1 / length * turn, v[6] / length}};
}

}  // namespace hilsense::gazebo

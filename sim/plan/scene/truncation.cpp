#include "sim/plan/scene/truncation.h"

#include <cstring>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/gltf/node_tree.h"

namespace hilsense {
namespace {

void check_stl(std::string_view bytes) {
  constexpr std::size_t header_bytes = 84;
  constexpr std::size_t triangle_bytes = 50;
  std::uint32_t triangles = 0;
  if (bytes.size() >= header_bytes)
    std::memcpy(&triangles, &bytes[header_bytes - sizeof triangles], sizeof triangles);
  // A binary file may begin with "solid" too, so its size decides.
  if (bytes.size() == header_bytes + triangle_bytes * triangles) return;
  if (bytes.find('\0') != npos) {
    throw InputError(
        fmt::format("it has {} bytes, and its {} triangles take {}; it may be cut short",
                    bytes.size(), triangles, header_bytes + triangle_bytes * triangles));
  }
  if (lower_case(bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 1000)))
          .find("endsolid") == npos) {
    throw InputError("it does not end with 'endsolid'; it may be cut short");
  }
}

/// Steps through the values of a PLY file, in text or in binary.
class PlyValues {
 public:
  PlyValues(std::string_view body, std::string_view format)
      : rest_(body), is_text_(format == "ascii"), is_big_(format == "binary_big_endian") {}

  /// Gives the value, if it is a whole number.
  std::uint64_t take(std::string_view type) {
    if (is_text_) rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const std::size_t size =
        is_text_ ? std::min(rest_.find_first_of(" \t\r\n"), rest_.size()) : size_of(type);
    if (rest_.empty() || size > rest_.size())
      throw InputError("it holds less than its header says; it may be cut short");
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const auto byte = static_cast<unsigned char>(rest_[is_text_ || is_big_ ? i : size - 1 - i]);
      value = is_text_ ? 10 * value + byte - '0' : 256 * value + byte;
    }
    rest_.remove_prefix(size);
    return value;
  }

 private:
  static std::size_t size_of(std::string_view type) {
    if (type.ends_with("char") || type.ends_with("8")) return 1;
    if (type.ends_with("short") || type.ends_with("16")) return 2;
    return type == "double" || type.ends_with("64") ? 8 : 4;
  }

  std::string_view rest_;
  bool is_text_;
  bool is_big_;
};

void check_ply(std::string_view bytes) {
  using Line = std::vector<std::string_view>;
  const std::size_t header_end = bytes.find('\n', bytes.find("end_header"));
  if (header_end == npos) throw InputError("it has no 'end_header'; it may be cut short");
  std::string_view format;
  std::vector<std::pair<double, std::vector<Line>>> elements;  // how many, and their properties
  for (const std::string_view text : split(bytes.substr(0, header_end), '\n')) {
    const Line line = words_of(text, " \t\r");
    if (line.size() < 3) continue;
    if (line[0] == "format") format = line[1];
    if (line[0] == "element")
      elements.emplace_back(to_number(line[2]).value_or(0), std::vector<Line>());
    if (line[0] == "property" && !elements.empty()) elements.back().second.push_back(line);
  }
  PlyValues values(bytes.substr(header_end + 1), format);
  double rows = 0;  // Assimp steps through those without properties too
  for (const auto& [count, properties] : elements) {
    if (count < 0 || (rows += count) > static_cast<double>(bytes.size()))
      throw InputError("it holds less than its header says; it may be cut short");
    for (std::uint64_t row = 0; static_cast<double>(row) < count && !properties.empty(); ++row) {
      for (const Line& property : properties) {
        const bool is_list = property[1] == "list" && property.size() > 3;
        for (std::uint64_t items = is_list ? values.take(property[2]) : 1; items > 0; --items)
          values.take(property[is_list ? 3 : 1]);
      }
    }
  }
}

/// OBJ has no count and no end mark, so only a cut within a line shows.
void check_obj(std::string_view bytes) {
  const std::vector<std::string_view> last = words_of(bytes.substr(bytes.rfind('\n') + 1));
  if (!last.empty() && last.size() < 4 && (last[0] == "f" || last[0] == "v"))
    throw InputError("its last line is incomplete; it may be cut short");
}

void check_dae(std::string_view bytes) {
  pugi::xml_document document;
  if (!document.load_buffer(bytes.data(), bytes.size())) return;  // which Assimp reports
  const pugi::xml_node root = document.document_element();
  // As Assimp seeks them: in the libraries first, and then anywhere, by id or by name.
  std::map<std::string_view, pugi::xml_node> named;
  std::vector<pugi::xml_node> tops;
  for (const pugi::xml_node library : root.children("library_nodes")) {
    for (const pugi::xml_node node : library.children("node"))
      named[node.attribute("id").value()] = node;
    tops.push_back(library);
  }
  root.find_node([&](pugi::xml_node element) {
    const std::string_view kind = element.name();
    if (element.attribute("count").as_ullong() > bytes.size())
      throw InputError("it holds less than the count of its " + in_quotes(kind) + " says");
    if (kind == "visual_scene") tops.push_back(element);
    if (kind != "visual_scene" && kind != "node") return false;
    for (const char* key : {"id", "name"}) named.emplace(element.attribute(key).value(), element);
    return false;
  });
  named.erase("");
  check_node_tree(tops, [&](pugi::xml_node node) {
    std::vector<pugi::xml_node> parts;
    for (const pugi::xml_node child : node) {
      const std::string_view kind = child.name();
      const std::string_view url = child.attribute("url").value();
      if (kind == "node" || kind == "instance_geometry") parts.push_back(child);
      if (kind == "instance_node" && url.starts_with('#') && named.contains(url.substr(1)))
        parts.push_back(named.at(url.substr(1)));
    }
    return parts;
  });
}

}  // namespace

void check_is_whole(std::string_view extension, std::string_view bytes) {
  if (bytes.empty()) throw InputError("it is empty");
  if (extension == ".stl") check_stl(bytes);
  if (extension == ".ply") check_ply(bytes);
  if (extension == ".obj") check_obj(bytes);
  if (extension == ".dae") check_dae(bytes);
}

}  // namespace hilsense

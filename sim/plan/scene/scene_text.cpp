#include "sim/plan/scene/scene_text.h"

#include "sim/base/text/locate.h"

namespace hilsense {
namespace {

void make_paths_absolute(Node& node) {
  if ((node.key == "mesh" || node.key == "texture") && !node.scalar.empty())
    node.scalar = absolute(locate(node.location.source->folder, node.scalar)).string();
  for (Node& child : node.children) make_paths_absolute(child);
}

}  // namespace

std::optional<std::string> scene_text(const Node* scene) {
  constexpr std::size_t most_bytes = 1'000'000;
  constexpr std::size_t least_item_bytes = 10;
  if (scene == nullptr) return "[]";
  if (scene->children.size() > most_bytes / least_item_bytes) return std::nullopt;
  Node copy = *scene;
  make_paths_absolute(copy);
  std::string text = to_flow_yaml(copy);
  return text.size() <= most_bytes ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace hilsense

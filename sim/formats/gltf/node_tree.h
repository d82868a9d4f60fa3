#pragma once

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "sim/base/errors.h"

namespace hilsense {

/// Assimp recurses through the nodes of a glTF or DAE file, and copies each wherever it is used.
/// Throws InputError with the cause alone. `parts_of` gives a node's children and meshes.
template <class Part, class PartsOf>
void check_node_tree(std::vector<Part> level, const PartsOf& parts_of) {
  constexpr int deepest = 1000;
  constexpr std::size_t most_parts = 2'000'000;
  std::size_t count = 0;
  for (int depth = 0; !level.empty(); ++depth) {
    if (depth > deepest)
      throw InputError(fmt::format("its nodes form a circle, or are nested over {} deep", deepest));
    for (const Part& node : std::exchange(level, {})) {
      for (const Part& part : parts_of(node)) {
        if (++count > most_parts) {
          throw InputError(fmt::format(
              "it has over {} nodes and meshes, counted each time that they are used", most_parts));
        }
        level.push_back(part);
      }
    }
  }
}

}  // namespace hilsense

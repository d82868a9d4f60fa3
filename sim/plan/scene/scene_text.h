#pragma once

#include <optional>
#include <string>

#include "sim/formats/config/node.h"

namespace hilsense {

/// `world.scene` as a run's description has it, for viewers. Nothing if it is too long for that.
std::optional<std::string> scene_text(const Node* scene);

}  // namespace hilsense

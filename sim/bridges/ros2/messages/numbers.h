#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace hilsense::bridges::ros2 {

/// The types that can write a variable.
const std::vector<std::string_view>& numeric_types();

/// All in a CDR message of such a type, but for its header and layout. Nothing if it is malformed.
std::optional<std::vector<double>> numbers_in(std::string_view type, std::string_view bytes);

}  // namespace hilsense::bridges::ros2

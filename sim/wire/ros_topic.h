#pragma once

#include <algorithm>
#include <cctype>

#include "sim/base/text/strings.h"

namespace hilsense {

inline constexpr std::string_view ros_topic_rule =
    "each part between slashes has only letters, digits and '_', and does not begin with a digit";

/// Without a leading slash.
inline bool is_ros_topic(std::string_view name) {
  return std::ranges::all_of(split(name, '/'), [](std::string_view part) {
    return !part.empty() && std::isdigit(static_cast<unsigned char>(part[0])) == 0 &&
           std::ranges::all_of(part, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
  });
}

}  // namespace hilsense

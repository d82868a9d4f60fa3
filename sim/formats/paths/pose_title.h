// What a column's title says about its part in a pose.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hilsense {

struct PoseTitle {
  enum Role {
    x,
    y,
    z,
    down,
    latitude,
    longitude,
    altitude,
    qx,
    qy,
    qz,
    qw,
    roll,
    pitch,
    yaw,
    heading,
    track,
    matrix
  };

  static constexpr int plain = 1;  // the doubt, at most, of a title that the manual lists

  Role role;
  int doubt = 0;
  std::string unit{};            // empty if it gives none
  std::string owner{};           // its words that we do not know, such as a topic's name
  bool names_direction = false;  // east, north or up, in place of x, y or z
  bool says_ned = false;

  /// Nothing for what only resembles a part, such as "lat_error" or "gimbal pitch".
  static std::optional<PoseTitle> of(std::string_view cell);
  /// The unit that a title gives, whatever else it says.
  static std::string unit_in(std::string_view cell, Role role);
};

}  // namespace hilsense

// The variables of a plant of type `drive`, whose names follow its own after a slash.
#pragma once

#include <array>
#include <string_view>

namespace hilsense::drive {

inline constexpr const char* command = "command";
inline constexpr const char* wheels = "wheels";
inline constexpr const char* steering = "steering";
inline constexpr const char* odometry = "odometry";

inline constexpr std::array<std::string_view, 2> command_names{"linear", "angular"};
inline constexpr std::array<std::string_view, 2> side_names{"left", "right"};

/// Of the platform's origin, from where it started.
struct Odometry {
  static constexpr std::array<std::string_view, 11> names{
      "x",          "y",          "yaw",          "linear",          "lateral",         "angular",
      "x_variance", "y_variance", "yaw_variance", "linear_variance", "angular_variance"};

  double x, y, yaw;
  double linear, lateral, angular;
  double x_variance, y_variance, yaw_variance;
  double linear_variance, angular_variance;
};

}  // namespace hilsense::drive

#include "sim/world/platform.h"

#include "sim/config/common_settings.h"

namespace hilsense {
namespace {

using Shape = Trajectory::Shape;

constexpr Range speeds{-1e5, 1e5};

void read_line(Section line, Trajectory& trajectory) {
  trajectory.shape = Shape::line;
  trajectory.velocity = line.vector({"velocity", "East, north, up", "m/s", speeds});
  line.require("velocity");
}

void read_circle(Section circle, Trajectory& trajectory) {
  trajectory.shape = Shape::circle;
  trajectory.radius = circle.required_number({"radius", "Radius", "m", {1e-6, 1e9}});
  trajectory.angular_rate =
      circle.required_number({"speed", "Negative in reverse", "m/s", speeds}) / trajectory.radius;
}

void read_turntable(Section turntable, Trajectory& trajectory) {
  trajectory.shape = Shape::circle;
  trajectory.angular_rate =
      turntable.required_number({"rate", "Positive to the left", "rad/s", speeds});
}

Trajectory read_trajectory(Section& platform) {
  const Setting setting{"trajectory", "How it moves: `still`, or one of these"};
  Trajectory trajectory;
  if (platform.has_scalar(setting.key)) {
    platform.choice(setting, {"still"}, 0);
    return trajectory;
  }
  const auto shape = [&](const std::string& name, const std::string& help, auto read) {
    return Section::Alternative{name, [=, &trajectory](Section& around) {
                                  read(around.child({name, help}), trajectory);
                                }};
  };
  platform.child(setting).one_of({
      shape("line", "Constant velocity from the origin, facing east", read_line),
      shape("circle", "From the origin, facing east and turning left", read_circle),
      shape("turntable", "Yaws in place", read_turntable),
  });
  return trajectory;
}

}  // namespace

Platform read_platform(Section& section) {
  Platform platform;
  platform.trajectory = read_trajectory(section);
  platform.trajectory.place = read_pose(section, "the world of the path's origin: east, north, up");
  return platform;
}

}  // namespace hilsense

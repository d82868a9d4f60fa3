#include "sim/world/platform.h"

#include "sim/config/common_settings.h"
#include "sim/world/path_settings.h"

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

void read_figure_eight(Section eight, Trajectory& trajectory) {
  trajectory.shape = Shape::figure_eight;
  trajectory.radius =
      eight.required_number({"length", "From tip to tip; it is half as wide", "m", {1e-6, 1e9}}) /
      2;
  trajectory.angular_rate =
      two_pi / eight.required_number({"period", "The time of a lap", "s", {1e-3, 1e9}});
}

/// Gives the path's own time at which it stops the run, if it does.
std::optional<double> read_trajectory(Section& platform, Trajectory& trajectory, World& world,
                                      TableBuilder& tables) {
  const Setting setting{"trajectory",
                        "How it moves: `still`, or one of `line`, `circle`, `figure_eight`, "
                        "`turntable`, `waypoints` and `file`"};
  if (platform.has_scalar(setting.key)) {
    platform.choice(setting, {"still"}, 0);
    return std::nullopt;
  }
  Section section = platform.child(setting);
  PathSettings path(section, world);
  const auto shape = [&](const std::string& name, const std::string& help, auto read) {
    return Section::Alternative{name, [=, &trajectory](Section& around) {
                                  read(around.child({name, help}), trajectory);
                                }};
  };
  section.one_of({
      shape("line", "Constant velocity from the origin, facing east", read_line),
      shape("circle", "From the origin, facing east and turning left", read_circle),
      shape("figure_eight", "From its crossing at the origin, facing east and turning left",
            read_figure_eight),
      shape("turntable", "Yaws in place", read_turntable),
      {"waypoints", [&](Section& /*around*/) { path.read_waypoints(); }},
      {"file", [&](Section& /*around*/) { path.read_file(); }},
  });
  const std::optional<Path> fitted = path.fit();
  if (!fitted) return std::nullopt;
  trajectory.shape = Shape::spline;
  trajectory.spline = {tables.add(fitted->positions), tables.add(fitted->attitudes),
                       fitted->period_s};
  return fitted->stop_s;
}

LeadIn read_lead_in(Section& platform, const Trajectory& trajectory, Tables tables) {
  constexpr double gentle_acceleration = 2;
  constexpr double peak_change_of_pace = 1.5;  // over a ramp of 1 s
  const auto still_s = platform.optional_number(
      {"lead_in", "Stand still this long, then ease onto the path", "s", {0, 1e8}});
  const auto ramp_s = platform.optional_number(
      {"ramp", "How long the easing takes; if absent, it adds about 2 m/s^2", "s", {1e-3, 1e8}});
  const bool moves = platform.has("trajectory") && !platform.has_scalar("trajectory");
  platform.only_with("lead_in", moves, "a trajectory");
  platform.only_with("ramp", moves, "a trajectory");
  if (!still_s && !ramp_s) return {};
  const auto ramp_for = [&](double path_time_s) {
    return std::max(1.0, peak_change_of_pace *
                             norm(trajectory.on_path(path_time_s, tables).velocity) /
                             gentle_acceleration);
  };
  const double first_guess_s = ramp_for(0);
  return {still_s.value_or(0),
          ramp_s.value_or(std::max(first_guess_s, ramp_for(first_guess_s / 4)))};
}

Fleet read_fleet(Section& platform) {
  Fleet fleet;
  fleet.members = static_cast<std::uint32_t>(platform.whole_number(
      {"count", "A fleet of this many, each with sensors of its own", "", {1, 16e6}}, 1));
  fleet.columns = static_cast<std::uint32_t>(std::ceil(std::sqrt(fleet.members)));
  Section spread = platform.child({"spread", "How a fleet's members differ"});
  fleet.stagger_s =
      spread.number({"time", "Member i is ahead on the path by this x i / count", "s", {0, 1e8}},
                    10) /
      fleet.members;
  fleet.spacing = spread.number(
      {"distance", "Between neighbours in a square grid, filled eastward", "m", {0, 1e6}}, 10);
  platform.only_with("spread", platform.has("count"), "'count'");
  return fleet;
}

}  // namespace

Platform read_platform(Section& section, World& world, TableBuilder& tables) {
  Platform platform;
  Trajectory& trajectory = platform.trajectory;
  const std::optional<double> stop_s = read_trajectory(section, trajectory, world, tables);
  trajectory.place = read_pose(section, "the world of the path's origin: east, north, up");
  trajectory.lead_in = read_lead_in(section, trajectory, tables.tables());
  trajectory.fleet = read_fleet(section);
  platform.truth_rate =
      section.rate({"truth_rate", "Publish its true motion on `truth/<name>/` at this rate", "Hz"});
  if (stop_s) {
    const double end_s =
        trajectory.lead_in.still_s +
        std::max(*stop_s + trajectory.lead_in.ramp_s / 2, trajectory.lead_in.ramp_s);
    platform.stop_ns =
        std::llround(end_s * 1e9) + 1;  // a sample at the very end belongs to the run
  }
  return platform;
}

}  // namespace hilsense

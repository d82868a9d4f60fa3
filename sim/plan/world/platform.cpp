#include "sim/plan/world/platform.h"

#include <bit>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/common_settings.h"
#include "sim/plan/world/path_settings.h"

namespace hilsense {
namespace {

using Shape = Trajectory::Shape;

constexpr Range speeds{-1e5, 1e5};

void read_line(Section line, Trajectory& trajectory) {
  trajectory.shape = Shape::line;
  trajectory.velocity = line.vector({"velocity", "Velocity: east, north, up", "m/s", speeds});
  line.require("velocity");
}

void read_circle(Section circle, Trajectory& trajectory) {
  trajectory.shape = Shape::circle;
  trajectory.radius = circle.required_number({"radius", "Radius", "m", {1e-6, 1e9}});
  trajectory.angular_rate =
      circle.required_number(
          {"speed", "Speed along the circle; negative for reverse", "m/s", speeds}) /
      trajectory.radius;
}

void read_turntable(Section turntable, Trajectory& trajectory) {
  trajectory.shape = Shape::circle;
  trajectory.angular_rate =
      turntable.required_number({"rate", "Yaw rate; positive turns left", "rad/s", speeds});
}

void read_figure_eight(Section eight, Trajectory& trajectory) {
  trajectory.shape = Shape::figure_eight;
  trajectory.radius =
      eight.required_number(
          {"length", "Length from tip to tip; the width is half of this", "m", {1e-6, 1e9}}) /
      2;
  trajectory.angular_rate =
      two_pi / eight.required_number({"period", "Duration of one lap", "s", {1e-3, 1e9}});
}

void read_live(Section live, Platform& platform) {
  LiveTrack& track = platform.trajectory.live;
  platform.trajectory.shape = Shape::live;
  track.max_age_ns =
      live.duration_ns({"max_age",
                        "A state is extrapolated for at most this long, and is then stale",
                        "s",
                        {1e-6, 1e3}},
                       100 * millisecond);
  platform.on_stale =
      static_cast<OnStale>(*live.choice({"on_stale",
                                         "When the state is stale: freeze the motion, drop the "
                                         "frames, or end the run; stale frames are always counted"},
                                        {"hold", "drop", "abort"}, 0));
  track.smoothing_ns =
      live.duration_ns({"smoothing",
                        "Shortest interval over which accelerations are estimated from the states",
                        "s",
                        {1e-9, seconds(track.max_age_ns)}},
                       std::min(2 * millisecond, track.max_age_ns));
  platform.frame = static_cast<StateFrame>(*live.choice(
      {"frame",
       "How states are given: as in the truth; in north-east-down and forward-right-down axes; or "
       "in those with latitude, longitude and altitude as the position"},
      {"enu", "ned", "geodetic"}, 0));
}

/// Keeps as many states as fit: a sweep or a block of samples reaches back over many.
void size_ring(Trajectory& trajectory, Section& platform) {
  constexpr std::int64_t budget_numbers = 4'000'000;
  constexpr std::uint32_t most_members = 1'000'000;
  LiveTrack& track = trajectory.live;
  if (trajectory.fleet.members > most_members)
    return platform.error("count", "a live fleet may have 1,000,000 members at most");
  track.members = trajectory.fleet.members;
  const std::int64_t numbers = track.start_of(LiveTrack::travel);
  track.depth = std::bit_floor(
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(budget_numbers / numbers, 4, 4096)));
}

std::string hint_at_trajectory(const std::string& given) {
  const std::vector<std::string> words{"still",        "live",      "line",      "circle",
                                       "figure_eight", "turntable", "waypoints", "file"};
  const std::optional<std::string> meant = nearest(given, words);
  const std::string unknown = "unknown value " + in_quotes(given);
  if (meant == "still" || meant == "live") return unknown + suggestion(given, words);
  if (meant)
    return fmt::format("{} needs its settings, as in `{{{}: ...}}`", in_quotes(given), *meant);
  return unknown +
         "; expected `still`, `live`, a shape such as `{circle: {radius: 10, speed: 5}}`, or "
         "`{file: PATH}`";
}

/// Gives the path's own time at which it stops the run, if it does.
std::optional<double> read_trajectory(Section& platform, Platform& result, World& world,
                                      FileCache& files, TableBuilder& tables) {
  Trajectory& trajectory = result.trajectory;
  const Setting setting{"trajectory",
                        "How the platform moves: `still`, `live`, or one of `line`, `circle`, "
                        "`figure_eight`, `turntable`, `waypoints` and `file`"};
  if (platform.has_scalar(setting.key)) {
    platform.custom(setting, "still", [&](const Node& node) {
      std::string word = lower_case(trimmed(node.scalar));
      if (word != "still" && word != "live") throw InputError(hint_at_trajectory(node.scalar));
      if (word == "live") read_live(platform.defaults(), result);
      return word;
    });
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
      shape("line", "A straight line from the origin at constant velocity, facing east", read_line),
      shape("circle", "A circle that starts at the origin, facing east and turning left",
            read_circle),
      shape("figure_eight",
            "A figure of eight that starts at its crossing at the origin, facing east and turning "
            "left",
            read_figure_eight),
      shape("turntable", "Rotation about the vertical axis, without translation", read_turntable),
      {"live",
       [&](Section& around) {
         read_live(
             around.child({"live", "Follow the states that are sent to the control endpoint"}),
             result);
       }},
      {"waypoints", [&](Section& /*around*/) { path.read_waypoints(); }},
      {"file", [&](Section& /*around*/) { path.read_file(files); }},
  });
  const std::optional<Path> fitted = path.fit();
  if (!fitted) return std::nullopt;
  trajectory.shape = Shape::spline;
  trajectory.spline = {tables.add(fitted->positions), tables.add(fitted->attitudes),
                       fitted->period_s};
  if (path.earth()) trajectory.earth = tables.add(std::vector{*path.earth()});
  return fitted->stop_s;
}

LeadIn read_lead_in(Section& platform, const Trajectory& trajectory, Tables tables) {
  constexpr double gentle_acceleration = 2;
  constexpr double peak_change_of_pace = 1.5;  // over a ramp of 1 s
  const auto still_s = platform.optional_number(
      {"lead_in",
       "Stand still for this long, then accelerate smoothly along the path",
       "s",
       {0, 1e8}});
  const auto ramp_s = platform.optional_number(
      {"ramp",
       "Duration of that acceleration; if absent, long enough that it adds about 2 m/s^2",
       "s",
       {1e-3, 1e8}});
  const bool moves =
      platform.has("trajectory") && !platform.has_scalar("trajectory") && !trajectory.is_live();
  for (const char* key : {"lead_in", "ramp"})
    platform.only_with(key, moves, "a scripted trajectory");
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
      {"count", "Number of members in a fleet, each with its own sensors", "", {1, 16e6}}, 1));
  fleet.columns = static_cast<std::uint32_t>(std::ceil(std::sqrt(fleet.members)));
  Section spread = platform.child({"spread", "How a fleet's members are spread in time and space"});
  fleet.stagger_s =
      spread.number({"time",
                     "Time stagger: member i is ahead on the path by this x i / count",
                     "s",
                     {0, 1e8}},
                    10) /
      fleet.members;
  fleet.spacing =
      spread.number({"distance",
                     "Spacing of the members in a square grid, which is filled eastward",
                     "m",
                     {0, 1e6}},
                    10);
  platform.only_with("spread", platform.has("count"), "'count'");
  return fleet;
}

}  // namespace

Platform read_platform(Section& section, World& world, FileCache& files, TableBuilder& tables,
                       bool has_plant) {
  Platform platform;
  if (has_plant && !section.has("trajectory")) read_live(section.defaults(), platform);
  Trajectory& trajectory = platform.trajectory;
  const std::optional<double> stop_s = read_trajectory(section, platform, world, files, tables);
  trajectory.place = read_pose(section, "the world (east, north, up) of the path's origin");
  trajectory.lead_in = read_lead_in(section, trajectory, tables.tables());
  trajectory.fleet = read_fleet(section);
  if (trajectory.is_live()) size_ring(trajectory, section);
  if (platform.frame == StateFrame::geodetic) {
    if (!world.has_origin()) section.error("trajectory", "geodetic states need 'world.origin'");
    platform.origin = world.origin();
    trajectory.earth = tables.add(std::vector{world.earth()});
  }
  platform.truth_rate = section.rate(
      {"truth_rate", "Publish the platform's ground truth on `truth/<name>/` at this rate", "Hz"});
  if (stop_s) {
    const double end_s =
        trajectory.lead_in.still_s +
        std::max(*stop_s + trajectory.lead_in.ramp_s / 2, trajectory.lead_in.ramp_s);
    platform.stop_ns =
        std::llround(end_s * 1e9) + 1;  // a sample at the very end belongs to the run
  }
  return platform;
}

void number_live_platforms(std::map<std::string, Platform>& platforms, std::uint32_t& next_number) {
  constexpr std::size_t most_bytes = 1'000'000'000;
  std::uint32_t tracks = 0;
  std::size_t bytes = 0;
  for (auto& entry : platforms) {
    if (!entry.second.trajectory.is_live()) continue;
    LiveTrack& track = entry.second.trajectory.live;
    track.number = next_number++;
    ++tracks;
    bytes += sizeof(double) * track.depth * track.start_of(LiveTrack::travel);
  }
  if (bytes > most_bytes) {
    throw InputError(
        fmt::format("the states of {} live platforms would take {}, and the limit is {}; "
                    "a fleet, with 'count', takes less for each member",
                    tracks, format_bytes(bytes), format_bytes(most_bytes)));
  }
}

}  // namespace hilsense

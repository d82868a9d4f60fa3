#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/plan/plants/drive.h"
#include "sim/plan/plants/plant_settings.h"
#include "sim/plan/ros_names.h"
#include "sim/wire/drive.h"

namespace hilsense {
namespace {

constexpr Range chassis_lengths{1e-3, 100};

void read_wheels(Section& section, Chassis& chassis) {
  chassis.is_ackermann =
      section.choice({"steering", "drive: By the speeds of its two sides, or as a car does"},
                     {"differential", "ackermann"}, 0) == 1;
  chassis.wheel_radius =
      section.number({"wheel_radius", "drive: Its wheels' radius", "m", chassis_lengths}, 0.1);
  chassis.wheel_separation = section.number(
      {"wheel_separation", "drive: From its left wheel to its right", "m", chassis_lengths}, 0.4);
  chassis.wheelbase = section.number(
      {"wheelbase", "drive: From its driven axle to the steered one", "m", chassis_lengths}, 1);
  chassis.axle = section.vector(
      {"axle", "drive: The middle of its driven axle on the platform", "m", {-100, 100}});
  chassis.axle.z = 0;
}

void read_limits(Section& section, Chassis& chassis) {
  constexpr double fastest = 100;  // so that a millisecond cannot take it through a wall
  constexpr Range speeds{0, fastest};
  constexpr Range rates{0, 1e6, true};
  chassis.max_speed =
      section.number({"max_speed", "drive: Its greatest speed", "m/s", speeds}, fastest);
  chassis.max_reverse_speed =
      section
          .optional_number({"max_reverse_speed", "drive: That in reverse; if absent, `max_speed`",
                            "m/s", speeds})
          .value_or(chassis.max_speed);
  chassis.max_turn_rate =
      section.number({"max_turn_rate", "drive: Its greatest yaw rate", "rad/s", speeds}, fastest);
  chassis.max_acceleration = section.number(
      {"max_acceleration", "drive: How fast it speeds up and slows down", "m/s^2", rates}, 2);
  chassis.max_angular_acceleration = section.number(
      {"max_angular_acceleration", "drive: How fast its yaw rate changes, if it is differential",
       "rad/s^2", rates},
      4);
  chassis.max_steering_angle = section.number(
      {"max_steering_angle", "drive: The lock of Ackermann steering", "rad", {0, 1.5, true}}, 0.6);
  chassis.max_steering_rate =
      section.number({"max_steering_rate", "drive: How fast it steers", "rad/s", rates}, 2);
  chassis.timeout_s =
      section.number({"command_timeout",
                      "drive: It brakes when its command has not been written for this long; 0 "
                      "for never",
                      "s",
                      {0, 1e6}},
                     0.5);
  for (const char* key : {"wheelbase", "max_steering_angle", "max_steering_rate"})
    section.only_with(key, chassis.is_ackermann, "'steering: ackermann'");
  section.only_with("max_angular_acceleration", !chassis.is_ackermann, "'steering: differential'");
}

void read_drift(Section& section, Chassis& chassis) {
  constexpr Range errors{-0.5, 0.5};
  std::ranges::copy(
      section.per_axis(
          {"radius_error", "drive: True radius / `wheel_radius` - 1; one value, or left and right",
           "", errors},
          2),
      chassis.radius_errors.begin());
  chassis.separation_error = section.number(
      {"separation_error", "drive: True separation / `wheel_separation` - 1", "", errors}, 0);
  chassis.slip_noise = section.number(
      {"slip_noise",
       "drive: A wheel's random slip; its standard deviation after a distance d is this x sqrt(d)",
       "m/sqrt(m)",
       {0, 0.1}},
      0.002);
}

void wire_drive(Section& section, PlantPlan& plant, const Chassis& chassis,
                const Variables& variables) {
  const auto wire = [&](const char* role, std::size_t count, const std::string& unit,
                        std::vector<PlantPlan::Wire>& wires) {
    const std::string name = plant.name + "/" + role;
    const std::optional<std::uint32_t> place = variables.place_of(name);
    if (!place || variables[*place].count != count || variables[*place].unit != unit)
      return section.error("", in_quotes(name) + " must keep its own 'count' and 'unit'");
    for (std::uint32_t i = 0; i < count; ++i) wires.push_back({*place, i});
  };
  wire(drive::command, 2, "", plant.inputs);
  wire(drive::wheels, 2, "rad", plant.outputs);
  wire(drive::odometry, drive::Odometry::names.size(), "", plant.outputs);
  if (chassis.is_ackermann) wire(drive::steering, 2, "rad", plant.outputs);
  if (!plant.inputs.empty() && variables[plant.inputs[0].variable].is_live && chassis.timeout_s > 0)
    plant.inputs.push_back({plant.inputs[0].variable, 0, true});
  plant.commands = plant.name + "/" + drive::command;
}

}  // namespace

std::vector<Node> variables_of_drive(const Node& plant) {
  const auto& odometry = drive::Odometry::names;
  std::vector<Node> variables{
      implied_variable(plant, drive::command, 2, "", drive::command_names),
      implied_variable(plant, drive::wheels, 2, "rad", drive::side_names),
      implied_variable(plant, drive::odometry, odometry.size(), "", odometry)};
  if (const Node* kind = plant.find("steering");
      kind && lower_case(trimmed(kind->scalar)) == "ackermann")
    variables.push_back(implied_variable(plant, drive::steering, 2, "rad", drive::side_names));
  return variables;
}

void read_drive_plant(Section& section, PlantPlan& plant, Surroundings& surroundings) {
  Plan& plan = surroundings.plan;
  const auto chassis = std::make_shared<Chassis>();
  read_wheels(section, *chassis);
  read_limits(section, *chassis);
  read_drift(section, *chassis);
  chassis->noise_key = sensor_noise_key(plan.seed, "plants/" + plant.name);
  Section body = section.child({"body", "drive: The box that stops at walls"});
  const Vec3 size =
      body.vector({"size", "Its edges: forward, left, up", "m", chassis_lengths}, {0.4, 0.4, 0.3});
  chassis->body_centre = body.vector(
      {"position", "Its centre on the platform; it must clear the floor", "m", {-100, 100}},
      {0, 0, 0.2});
  plan.ros_drives[plant.name] = read_ros_drive(section);
  if (section.documenting()) return;
  section.require("platform");
  wire_drive(section, plant, *chassis, plan.variables);
  plant.make = [chassis] { return make_drive(*chassis); };

  const auto platform = plan.platforms.find(plant.platform);
  if (platform == plan.platforms.end()) return;
  chassis->start = platform->second.trajectory.place;
  if ((chassis->start.rotation * Vec3{0, 0, 1}).z < 1 - 1e-9)
    section.error("platform", "a drive stays level, so its platform may have no roll or pitch");
  if (platform->second.frame != StateFrame::enu)
    section.error("platform", "a drive needs the platform's default 'frame'");
  surroundings.after_scene.emplace_back([section, chassis, size, &surroundings]() mutable {
    const Plan& loaded = surroundings.plan;
    const Vec3 centre = (chassis->start * Pose{chassis->body_centre, {}}).position;
    chassis->walls = std::make_shared<Walls>(surroundings.world.scene(), loaded.geometry,
                                             loaded.tables.tables(), size, centre.z);
    if (chassis->walls->touch(centre, to_roll_pitch_yaw(chassis->start.rotation).z)) {
      section.warn("platform",
                   "it starts in touch with the scene, and walls stop it only once it is clear; "
                   "change the platform's 'position', or the plant's 'body'");
    }
  });
}

}  // namespace hilsense

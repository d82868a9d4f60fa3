#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/robot.h"

namespace hilsense::gazebo {
namespace {

bool is_robot(const Model& model) {
  return model.is_urdf || std::ranges::any_of(model.plugins, is_drive_plugin) ||
         std::ranges::any_of(model.sensors, is_known_sensor, &Model::Part::element);
}

/// Gazebo sees through a surface from behind, so its users put sensors inside their housings.
bool blinds(const Shape& shape, const Eye& eye) {
  constexpr int directions = 16;
  const bool is_mesh = shape.entry.settings[0].first == "mesh";
  if (is_mesh && shape.visual->link != eye.sensor->link) return false;
  const Extent box = shape.extent();
  const Pose own = inverse(shape.pose) * eye.pose;
  const Vec3 below = own.position - box.low;
  const Vec3 above = box.high - own.position;
  if (std::min({below.x, below.y, below.z, above.x, above.y, above.z}) < 1e-4) return false;
  for (int i = 0; i <= directions; ++i) {
    const Rotation turn = Rotation::about_up(eye.first_azimuth + eye.fov * i / directions);
    const Vec3 reach = own.rotation * turn * Vec3{eye.min_range, 0, 0};
    const auto is_inside = [&](int axis) {
      return -below[axis] < reach[axis] && reach[axis] < above[axis];
    };
    if (is_inside(0) && is_inside(1) && is_inside(2)) return true;
  }
  return false;
}

bool publishes_joints(const Element& plugin) {
  return matches(lower_case(plugin.text("@filename")), "*joint*state*publisher*");
}

class Carrier {
 public:
  explicit Carrier(Importer& importer) : importer_(importer), visuals_(importer) {}

  void carry_scenery(const Model& model) {
    const Pose pose = importer_.enu_from_world * model.pose;
    for (Shape& shape : visuals_.shapes_of(model)) {
      add_to_scene(shape, pose, "");
      shape.entry = {};
      scenery_.emplace_back(std::move(shape), pose);
    }
    for (const Model::Part& link : model.links) {
      if (link.element["collision"] && model.visuals.empty())
        importer_.drop(link.element, "the link " + in_quotes(link.link) + ", which has no visual");
    }
    for (const Model::Part& sensor : model.sensors) drop_sensor(sensor.element);
    for (const Element& plugin : model.plugins) drop_plugin(plugin);
  }

  void carry_robot(const Model& model, ImportedEntry& platform, bool prefixes_sensors) {
    Robot robot{model,
                {platform.name, prefixes_sensors},
                RosGraph(model, platform.name, importer_, ros_owners_),
                visuals_.shapes_of(model)};
    importer_.imported.has_ros_bridge |= model.is_urdf;
    Pose pose = importer_.enu_from_world * model.pose;
    bool is_driven = false;
    for (const Element& plugin : model.plugins) {
      if (is_drive_plugin(plugin) && !std::exchange(is_driven, true)) {
        pose = standing(pose, carry_drive(plugin, robot, importer_));
      } else if (!publishes_joints(plugin) ||
                 std::ranges::none_of(model.plugins, is_drive_plugin)) {
        drop_plugin(plugin);
      }
    }
    for (const Model::Part& sensor : model.sensors)
      is_known_sensor(sensor.element) ? carry_sensor(sensor, robot, importer_)
                                      : drop_sensor(sensor.element);
    for (const Shape& shape : robot.shapes) {
      const auto blinded =
          std::ranges::find_if(robot.eyes, [&](const auto& eye) { return blinds(shape, eye); });
      if (blinded == robot.eyes.end()) {
        add_to_scene(shape, {}, platform.name);
      } else {
        importer_.drop(shape.visual->element, "a visual that would block the view of " +
                                                  in_quotes(blinded->sensor->element.name()) +
                                                  ", which is inside it");
      }
    }
    if (is_driven && !starts_.emplace(pose.position.x, pose.position.y).second)
      importer_.remark(model.element, "it starts where another robot does; change its 'position'");
    if (!is_driven) platform.set("trajectory", "still");
    platform.set("position", pose.position);
    platform.set_pose({{}, pose.rotation});
    robot.ros.describe(platform);
  }

 private:
  void drop_sensor(const Element& sensor) const {
    importer_.drop(sensor, fmt::format("sensor {} of type {}", in_quotes(sensor.name()),
                                       in_quotes(sensor.text("@type"))));
  }
  void drop_plugin(const Element& plugin) const {
    const bool is_control = matches(lower_case(plugin.text("@filename")), "*ros*control*");
    importer_.drop(plugin,
                   "plugin " + in_quotes(plugin.name()) +
                       (is_control ? "; to drive a wheeled robot, add a plant of type 'drive', and "
                                     "set its platform's 'position' so that it stands on the floor"
                                   : ""));
  }

  void add_to_scene(const Shape& shape, const Pose& place, const std::string& platform) {
    ImportedEntry entry = shape.entry;
    entry.set_pose(place * shape.pose);
    if (!platform.empty()) entry.set_text("platform", platform);
    importer_.imported.world.append("scene", entry);
  }

  /// Level, and let down onto the floor, as Gazebo's gravity would leave it.
  Pose standing(const Pose& placed, Vec3 foot) const {
    constexpr double deepest_in_floor = 0.15;
    Pose pose{placed.position, Rotation::about_up(to_roll_pitch_yaw(placed.rotation).z)};
    Vec3 from = (pose * Pose{foot, {}}).position;
    from.z = std::max(from.z, placed.position.z) + deepest_in_floor;
    std::optional<double> floor;
    for (const auto& [shape, place] : scenery_)
      floor = std::max(floor, height_below(from, shape, place));
    pose.position.z = floor.value_or(0) - foot.z;
    return pose;
  }

  Importer& importer_;
  Visuals visuals_;
  std::vector<std::pair<Shape, Pose>> scenery_;
  std::map<std::string, std::string> ros_owners_;
  std::set<std::pair<double, double>> starts_;  // of the robots that drive
};

}  // namespace

void carry_models(Importer& importer, const std::optional<std::string>& first_platform) {
  Carrier carrier(importer);
  Imported& imported = importer.imported;
  std::vector<const Model*> robots;
  for (const Model& model : importer.models)
    is_robot(model) ? robots.push_back(&model) : carrier.carry_scenery(model);
  // The user's own robot comes after the world, with whatever cameras that has, and keeps its
  // names.
  std::stable_partition(robots.begin(), robots.end(), [](const Model* robot) {
    return robot->element.parent().kind() != "world";
  });
  for (const Model* robot : robots) {
    const bool is_named = first_platform && robot == robots[0];
    carrier.carry_robot(*robot,
                        is_named ? imported.platforms.emplace_back(ImportedEntry{*first_platform})
                                 : imported.add_platform(robot->name),
                        is_named || robot != robots[0]);
  }
  for (ImportedEntry& platform : imported.platforms) {
    if (imported.has_ros_bridge) platform.set("truth_rate", "100 Hz");
  }
}

}  // namespace hilsense::gazebo

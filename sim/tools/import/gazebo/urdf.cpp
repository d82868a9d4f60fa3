#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/gazebo.h"

namespace hilsense::gazebo {
namespace {

Pose origin_of(const Element& element) {
  return {element.vector("origin/@xyz").value_or(Vec3{}),
          from_roll_pitch_yaw(element.vector("origin/@rpy").value_or(Vec3{}))};
}

/// Adds the links and joints, each after its parent, and gives each link's pose.
std::map<std::string, Pose> walk_tree(const Element& robot, Model& model) {
  std::map<std::string, Element> unplaced;
  for (const Element& link : robot.children("link")) {
    if (!unplaced.emplace(link.name(), link).second)
      throw link.error("the link " + in_quotes(link.name()) + " is there twice");
  }
  std::multimap<std::string, Element> joints;  // by parent
  std::set<std::string> children;
  for (const Element& joint : robot.children("joint")) {
    for (const std::string& link : {joint.text("parent/@link"), joint.text("child/@link")}) {
      if (!unplaced.contains(link)) throw joint.error("there is no link " + in_quotes(link));
    }
    if (!children.insert(joint.text("child/@link")).second)
      throw joint.error("the link " + in_quotes(joint.text("child/@link")) + " has two parents");
    joints.emplace(joint.text("parent/@link"), joint);
  }
  std::map<std::string, Pose> poses;
  const auto place = [&](const std::string& link, const Pose& pose) {
    model.links.push_back({unplaced.extract(link).mapped(), poses[link] = pose, link});
  };
  for (const Element& link : robot.children("link")) {
    if (!children.contains(link.name())) place(link.name(), {});
  }
  if (model.links.size() > 1)
    throw model.links[1].element.error("no joint leads to this link, nor to " +
                                       in_quotes(model.links[0].link));
  for (std::size_t i = 0; i < model.links.size(); ++i) {
    const std::string parent = model.links[i].link;
    for (auto [next, end] = joints.equal_range(parent); next != end; ++next) {
      const Element& joint = next->second;
      const Pose pose = poses[parent] * origin_of(joint);
      model.joints.push_back(
          {joint.name(), parent, joint.text("child/@link"), joint.text("@type") == "fixed", pose});
      place(model.joints.back().child, pose);
    }
  }
  if (!unplaced.empty()) throw unplaced.begin()->second.error("its joints form a circle");
  return poses;
}

}  // namespace

void read_urdf(const Element& robot, Importer& importer) {
  for (const Element& part : robot.children()) {
    const std::size_t parts = 1 + part.children().size();
    importer.count(robot, parts, parts * part.name().size());
  }
  Model& model = importer.models.emplace_back(Model{robot, robot.name(), {}, true});
  const std::map<std::string, Pose> poses = walk_tree(robot, model);
  std::map<std::string, std::string> links;  // that a link's or a joint's name refers to
  for (const auto& entry : poses) links[entry.first] = entry.first;
  for (const Model::Joint& joint : model.joints) links.emplace(joint.name, joint.child);

  std::map<std::string, Element> looks;
  for (const Element& gazebo : robot.children("gazebo")) {
    const std::string reference = gazebo.text("@reference");
    std::ranges::move(gazebo.children("plugin"), std::back_inserter(model.plugins));
    if (gazebo["material"] || gazebo["visual/material"]) looks[reference] = gazebo;
    if (reference.empty() && gazebo["pose"]) model.pose = written_pose(gazebo["pose"]);
    const auto link = links.find(reference);
    for (const Element& sensor : gazebo.children("sensor")) {
      if (link == links.end()) {
        importer.drop(sensor, "a sensor on " + in_quotes(reference) + ", which is no link");
      } else {
        model.sensors.push_back(
            {sensor, poses.at(link->second) * written_pose(sensor["pose"]), link->second});
      }
    }
  }
  for (const Model::Part& link : model.links) {
    for (const Element& visual : link.element.children("visual"))
      model.visuals.push_back({visual, link.pose * origin_of(visual), link.link, looks[link.link]});
  }
  // A material may be defined at the top of the file, or by the first visual that has it.
  for (const Element& shared : robot.children("material"))
    model.materials.emplace(shared.name(), shared);
  for (const Model::Part& visual : model.visuals) {
    const Element own = visual.element["material"];
    if (!own.children().empty()) model.materials.emplace(own.name(), own);
  }
  for (const Element& control : robot.children("ros2_control"))
    importer.drop(control, "ros2_control; a plant of type drive can stand in for its wheels");
}

}  // namespace hilsense::gazebo

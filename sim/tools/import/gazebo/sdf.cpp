// Resolves SDF's includes and frames.
#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/gazebo.h"

namespace hilsense::gazebo {
namespace {

constexpr int deepest_models = 50;
constexpr int longest_chain = 1000;
constexpr std::size_t most_parts = 200'000;
constexpr std::size_t most_included_bytes = 200'000'000;

/// Gazebo ships these two, so worlds name them without having them.
Element stock_model(const std::string& uri, Resources& resources) {
  static const std::map<std::string, std::string> stock{
      {"ground_plane",
       "<model name='ground_plane'><link name='link'><visual name='visual'><geometry><plane>"
       "<size>100 100</size></plane></geometry><material><diffuse>0.8 0.8 0.8</diffuse></material>"
       "</visual></link></model>"},
      {"sun", "<light name='sun' type='directional'><direction>-0.5 0.1 -0.9</direction></light>"}};
  const auto found = stock.find(model_name_in(uri));
  if (found == stock.end()) return {};
  return resources.open("the stock " + found->first, "<sdf>" + found->second + "</sdf>");
}

/// A world, or one use of a model in it.
class Scope {
 public:
  /// `entry` is what stands in the scope around it: the model itself, or an <include> of it.
  Scope(Importer& importer, Element content, Element entry, const Scope* around)
      : importer_(importer), content_(content), entry_(entry), around_(around) {
    int depth = 0;
    for (const Scope* scope = around; scope != nullptr; scope = scope->around_, ++depth) {
      if (scope->content_ == content) throw entry.error("it includes itself, through this");
    }
    if (depth > deepest_models) throw entry.error("its models are nested too deep");
    if (entry != content) importer.count(entry, 0, content.bytes());
    if (around != nullptr) prefix_bytes_ = around->prefix_bytes_ + name().size();
    for (const Element& part : content.children()) {
      const std::size_t parts = 1 + part.children().size();
      importer.count(entry, parts, parts * (prefix_bytes_ + part.name().size()));
      if (part.kind() == "model") add_inner(part, part);
      if (part.kind() == "include") include(part);
      if (part.kind() == "link" || part.kind() == "joint" || part.kind() == "frame")
        frames_.emplace(part.name(), part);
    }
  }

  /// Each model in it becomes one of the importer's.
  void add_models() {
    std::map<std::string, Element> saved;  // a world that Gazebo saved has the true poses here
    for (const Element& state : content_["state"].children("model")) saved[state.name()] = state;
    for (const Element& light : content_.children("light")) lights_.emplace_back(light, light);
    for (const auto& [light, entry] : lights_)
      carry_light(light, written_pose(entry["pose"] ? entry["pose"] : light["pose"]), importer_);
    for (const auto& inner : inner_) {
      Model& model = importer_.models.emplace_back(Model{inner->entry_, inner->name()});
      const Element state = saved[model.name];
      model.pose = state["pose"] ? written_pose(state["pose"]) : place_of(*inner, 0);
      if (const auto scale = state.vector("scale"); scale && norm(*scale - Vec3{1, 1, 1}) > 1e-6)
        importer_.drop(state["scale"], "the saved scale of " + in_quotes(model.name));
      inner->flatten({}, "", model);
    }
  }

 private:
  std::string name() const {
    const std::string given = entry_ == content_ ? "" : entry_.text("name");
    return given.empty() ? content_.name() : given;
  }

  void add_inner(const Element& model, const Element& entry) {
    Scope& inner = *inner_.emplace_back(std::make_unique<Scope>(importer_, model, entry, this));
    named_.emplace(inner.name(), &inner);
    if (entry.flag("@merge")) merged_.push_back(&inner);
  }

  void include(const Element& entry) {
    const std::string uri = entry.text("uri");
    const Resources::Found& found = importer_.resources.find(uri, entry.folder());
    const Element root = found.path ? importer_.resources.open_model(*found.path)
                                    : stock_model(uri, importer_.resources);
    const std::string what = "the included '" + uri + "'";
    if (root["model"]) return add_inner(root["model"], entry);
    if (root["light"]) return void(lights_.emplace_back(root["light"], entry));
    importer_.drop(entry, what + (root ? ", which is no SDF model" : "; " + found.sought));
  }

  /// Such as "arm::hand", in this scope's own frame.
  std::optional<Pose> frame(const std::string& name, int depth) {
    if (name == "__model__" || name == "world") return Pose{};
    if (const auto own = frames_.find(name); own != frames_.end())
      return pose_of(own->second, depth);
    const std::size_t mark = name.find("::");
    const auto through = [&](Scope& inner, const std::string& rest) {
      const std::optional<Pose> found = inner.frame(rest, depth + 1);
      return found ? std::optional(place_of(inner, depth + 1) * *found) : std::nullopt;
    };
    if (const auto inner = named_.find(name.substr(0, mark)); inner != named_.end())
      return through(*inner->second, mark == npos ? "__model__" : name.substr(mark + 2));
    for (Scope* inner : merged_) {
      if (const std::optional<Pose> found = through(*inner, name)) return found;
    }
    return std::nullopt;
  }

  Pose based_on(const std::string& base, const Element& element, int depth) {
    if (depth > longest_chain) throw element.error("its pose is relative to itself");
    const std::optional<Pose> found = base.empty() ? Pose{} : frame(base, depth + 1);
    if (!found) {
      importer_.drop(element, "the frame " + in_quotes(base) +
                                  ", which is not in this model; the pose is taken as the model's");
    }
    return found.value_or(Pose{}) * written_pose(element["pose"]);
  }

  Pose pose_of(const Element& element, int depth) {
    if (const auto known = poses_.find(element); known != poses_.end()) return known->second;
    std::string base = element.text("pose/@relative_to");
    if (base.empty()) base = element.text("@attached_to");
    if (base.empty() && element.kind() == "joint") base = element.text("child");
    const bool is_within_part = base.empty() && element.parent() != content_;
    const Pose pose = is_within_part
                          ? pose_of(element.parent(), depth + 1) * written_pose(element["pose"])
                          : based_on(base, element, depth);
    return poses_[element] = pose;
  }

  /// An <include>'s pose takes the place of the model's own.
  Pose place_of(Scope& inner, int depth) {
    if (inner.place_) return *inner.place_;
    const Element& entry = inner.entry_;
    const Pose pose = entry["pose"] ? based_on(entry.text("pose/@relative_to"), entry, depth)
                                    : written_pose(inner.content_["pose"]);
    std::string anchor = entry.text("placement_frame");
    if (anchor.empty()) anchor = inner.content_.text("@placement_frame");
    const std::optional<Pose> anchored = anchor.empty() ? Pose{} : inner.frame(anchor, depth + 1);
    if (!anchored) throw entry.error("its placement frame " + in_quotes(anchor) + " is not there");
    return inner.place_.emplace(pose * inverse(*anchored));
  }

  void flatten(const Pose& place, const std::string& prefix, Model& model) {
    for (const Element& part : content_.children()) {
      const bool is_link = part.kind() == "link";
      if (!is_link && part.kind() != "joint") continue;
      const std::string link = prefix + (is_link ? part.name() : part.text("child"));
      const auto placed = [&](const Element& element) {
        return Model::Part{element, place * pose_of(element, 0), link};
      };
      if (is_link) {
        model.links.push_back(placed(part));
      } else {
        model.joints.push_back({prefix + part.name(), prefix + part.text("parent"), link,
                                part.text("@type") == "fixed", placed(part).pose});
      }
      for (const Element& child : part.children()) {
        if (child.kind() == "visual") model.visuals.push_back(placed(child));
        if (child.kind() == "sensor") model.sensors.push_back(placed(child));
        if (child.kind() == "light" || child.kind() == "particle_emitter" ||
            child.kind() == "projector")
          importer_.drop(child, fmt::format("{} {}", child.kind(), in_quotes(child.name())));
      }
    }
    std::ranges::move(content_.children("plugin"), std::back_inserter(model.plugins));
    if (entry_ != content_)
      std::ranges::move(entry_.children("plugin"), std::back_inserter(model.plugins));
    for (const Element& changes : entry_.children("experimental:params"))
      importer_.drop(changes, "the changes to an included model");
    for (const auto& inner : inner_) {
      inner->flatten(place * place_of(*inner, 0),
                     inner->entry_.flag("@merge") ? prefix : prefix + inner->name() + "::", model);
    }
  }

  Importer& importer_;
  Element content_;
  Element entry_;
  const Scope* around_;
  std::optional<Pose> place_;     // in that
  std::size_t prefix_bytes_ = 0;  // of the name that each of its parts gets
  std::vector<std::unique_ptr<Scope>> inner_;
  std::map<std::string, Scope*> named_;
  std::vector<Scope*> merged_;
  std::vector<std::pair<Element, Element>> lights_;  // each with its entry
  std::map<std::string, Element> frames_;
  std::map<Element, Pose> poses_;
};

}  // namespace

void Importer::count(const Element& entry, std::size_t more_parts, std::size_t more_bytes) {
  if ((parts += more_parts) > most_parts)
    throw entry.error(fmt::format("with its includes, it has over {} parts", most_parts));
  if ((bytes += more_bytes) > most_included_bytes)
    throw entry.error("with its includes, it is over the limit of " +
                      format_bytes(most_included_bytes));
}

void read_description(const Element& root, Importer& importer) {
  if (root.kind() == "robot") return read_urdf(root, importer);
  if (root.kind() != "sdf" && root.kind() != "gazebo")
    throw root.error("it is XML, but not SDF or URDF");
  const std::vector<Element> worlds = root.children("world");
  for (std::size_t i = 1; i < worlds.size(); ++i) importer.drop(worlds[i], "a further world");
  if (!worlds.empty()) carry_world(worlds[0], importer);
  for (const Element& actor : root.children("actor")) importer.drop(actor, "an actor");
  const Element& top = worlds.empty() ? root : worlds[0];
  Scope(importer, top, top, nullptr).add_models();
}

}  // namespace hilsense::gazebo

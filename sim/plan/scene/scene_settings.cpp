#include "sim/plan/scene/scene_settings.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "sim/formats/config/common_settings.h"
#include "sim/plan/scene/coating_settings.h"
#include "sim/plan/scene/scene_builder.h"
#include "sim/plan/scene/shapes.h"

namespace hilsense {
namespace {

constexpr Range lengths{0, 1e6, true};
constexpr std::size_t most_movers = 20'000;
constexpr std::size_t most_copied_triangles = 50'000'000;

using SharedModel = std::shared_ptr<const SceneModel>;

SharedModel model_of(Surface surface) {
  std::vector<Surface> surfaces;
  surfaces.push_back(std::move(surface));
  return std::make_shared<SceneModel>(LoadedMesh{std::move(surfaces), ""});
}

/// The files and round shapes that entries name, which many of them may share.
class SceneFiles {
 public:
  MeshFiles loader;
  std::set<SharedModel> placed;

  SharedModel mesh(const std::filesystem::path& path, std::optional<UpAxis> up,
                   const std::string& submesh) {
    const std::string options = std::to_string(up ? static_cast<int>(*up) : -1) + " " + submesh;
    return meshes_.get<SharedModel>(path, options, [&] {
      return std::make_shared<SceneModel>(loader.load(path, up, submesh));
    });
  }
  SharedModel unit_sphere() { return sphere_ ? sphere_ : sphere_ = model_of(sphere_surface(1)); }
  SharedModel unit_cylinder() {
    return cylinder_ ? cylinder_ : cylinder_ = model_of(cylinder_surface(1, 1));
  }

 private:
  FileCache meshes_;
  SharedModel sphere_;
  SharedModel cylinder_;
};

/// One entry of the list.
class Item {
 public:
  Item(Section& section, SceneFiles& files) : section_(section), files_(files) {
    const auto shape = [this](const char* name, auto read) {
      return Section::Alternative{name, [this, read](Section&) { model_ = read(section_); }};
    };
    section.one_of({
        {"mesh", [this](Section&) { read_mesh(); }},
        shape("box",
              [](Section& item) {
                return model_of(box_surface(
                    item.vector({"box", "A box with these edge lengths, centred on its position",
                                 "m", lengths})));
              }),
        shape("sphere",
              [this](Section& item) {
                size_ = item.optional_number({"sphere", "A sphere with this radius", "m", lengths})
                            .value_or(1) *
                        size_;
                return files_.unit_sphere();
              }),
        shape("cylinder",
              [this](Section& item) {
                Section cylinder =
                    item.child({"cylinder", "An upright cylinder, centred on its position"});
                const double radius = cylinder.required_number({"radius", "Radius", "m", lengths});
                size_ = {radius, radius,
                         cylinder.required_number({"height", "Height", "m", lengths})};
                return files_.unit_cylinder();
              }),
        shape("ground",
              [](Section& item) {
                return model_of(ground_surface(
                    item.optional_number(
                            {"ground", "A horizontal square with this edge length", "m", lengths})
                        .value_or(1)));
              }),
    });

    place();
  }

  void add_to(SceneBuilder& builder, const PlatformFinder& find_platform) {
    const CoatingSettings coating(section_, files_.loader.pictures);
    const auto platform = section_.text(
        {"platform",
         "The platform that the object moves with; each member of a fleet gets a copy"});
    const Trajectory trajectory =
        (platform ? find_platform(section_, *platform) : std::nullopt).value_or(Trajectory{});
    if (!model_) return;
    SceneBuilder::Thing thing{model_, placement_, {}};
    for (const Surface& surface : model_->mesh.surfaces)
      thing.coatings.push_back(coating.on(surface));
    builder.add(std::move(thing), platform.value_or(""), trajectory);
  }

 private:
  void read_mesh() {
    const auto file = section_.file({"mesh", "A glTF, GLB, OBJ, STL, PLY or DAE file, in metres"});
    const auto up = section_.choice({"up",
                                     "The mesh's up axis; if absent, y for glTF and for OBJ from "
                                     "Blender, the declared axis for DAE, and otherwise z"},
                                    {"z", "y"}, std::nullopt);
    const auto submesh =
        section_.text({"submesh", "The name of the one node or mesh to take from that file"});
    if (!file) return;
    section_.guard("mesh", [&] {
      model_ = files_.mesh(*file, up ? std::optional(static_cast<UpAxis>(*up)) : std::nullopt,
                           submesh.value_or(""));
      for (const std::string& warning : model_->mesh.warnings) section_.warn("mesh", warning);
      origin_ = fmt::format("{}: {}; ", file->string(), model_->mesh.assumptions);
    });
  }

  void place() {
    const Mat3 scale =
        section_.matrix({"scale",
                         "Scale factor, or one per axis; use 0.001 for a mesh in millimetres",
                         "",
                         {-1e6, 1e6}},
                        {1, 1, 1});
    const Pose pose = read_pose(section_, "the world frame, or in its platform's frame");
    if (!model_ || section_.documenting()) return;
    const auto column = [&](Vec3 axis) {
      return pose.rotation * (scale * per_axis_product(size_, axis));
    };
    placement_ = {Mat3{column({1, 0, 0}), column({0, 1, 0}), column({0, 0, 1})}.transposed(),
                  pose.position};
    Extent placed;
    double farthest = 0;
    const auto include = [&](const std::vector<Vec3>& corners) {
      for (const Vec3& corner : corners) {
        farthest = std::max(farthest, norm(placement_.matrix * corner));
        placed.include(placement_(corner));
      }
    };
    // The box around a model stands in for it from its second use, so that a forest loads quickly.
    const bool is_exact = !model_->is_worth_sharing() || files_.placed.insert(model_).second;
    if (is_exact) {
      for (const Surface& surface : model_->mesh.surfaces) include(surface.corners);
    } else {
      include(model_->extent.corners());
    }
    const auto point = [](Vec3 p) {
      return fmt::format("[{:.3f}, {:.3f}, {:.3f}]", p.x, p.y, p.z);
    };
    section_.note(fmt::format("{}{} triangles {} {} to {} m", origin_, model_->triangles,
                              is_exact ? "from" : "within", point(placed.low), point(placed.high)));
    const double size = norm(placed.high - placed.low);
    if (farthest > 1e9) return section_.error("", "it reaches over 1e9 m from its origin");
    if (!section_.has("mesh")) return;
    if ((size < 0.02 || size > 3000) && !section_.has("scale"))
      section_.warn(
          "mesh", fmt::format("it is {:.3g} m across; if it is not in metres, set 'scale'", size));
    if (farthest > 30e3 && farthest > 10 * size) {
      section_.warn("mesh", fmt::format("a file's corners are read as floats, which step by {:.2g} "
                                        "m this far out; centre it, and use 'position'",
                                        1e-7 * farthest));
    }
  }

  Section& section_;
  SceneFiles& files_;
  SharedModel model_;
  Vec3 size_{1, 1, 1};  // of a round shape
  Stretch placement_;
  std::string origin_;
};

}  // namespace

Scene read_scene(Section& world, const PlatformFinder& find_platform, TableBuilder& tables,
                 Geometry& geometry) {
  SceneBuilder builder(tables);
  std::vector<Section> items = world.items({"scene",
                                            "List of objects that rays can hit; each is a `mesh`, "
                                            "`box`, `sphere`, `cylinder` or `ground`"});
  SceneFiles files;
  for (Section& section : items) Item(section, files).add_to(builder, find_platform);
  if (builder.movers() > most_movers) {
    world.error("scene", fmt::format("it has {} bodies that move on their own, and the limit is {}",
                                     builder.movers(), most_movers));
  } else if (builder.copied_triangles() > most_copied_triangles) {
    world.error("scene",
                fmt::format("the shapes and meshes that it repeats on fleets, or flattens, take {} "
                            "triangles, and the limit is {}; use a coarser mesh",
                            builder.copied_triangles(), most_copied_triangles));
  } else {
    return builder.finish(geometry);
  }
  return {};
}

}  // namespace hilsense

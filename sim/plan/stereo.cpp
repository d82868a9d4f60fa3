#include "sim/plan/stereo.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"

namespace hilsense {

void pair_with_left_camera(Section& camera, Plan& plan) {
  const auto own = plan.first_topics.find(camera.name());
  if (own == plan.first_topics.end()) return;
  const SensorPlan& right = plan.sensors[own->second];
  const std::string& name = right.figures.left_camera;
  if (name.empty()) return;
  const auto other = plan.first_topics.find(name);
  if (other == plan.first_topics.end() || plan.sensors[other->second].type != right.type) {
    std::vector<std::string> cameras;
    for (const auto& [known, topic] : plan.first_topics) {
      if (plan.sensors[topic].type == right.type && topic != own->second) cameras.push_back(known);
    }
    return camera.error("left",
                        "there is no camera " + in_quotes(name) + suggestion(name, cameras));
  }
  const SensorPlan& left = plan.sensors[other->second];
  if (left.platform != right.platform) return camera.error("left", "it is on another platform");
  const Pose apart = inverse(left.program.placement.mount) * right.program.placement.mount;
  const double baseline = -apart.position.y;
  if (baseline <= 0) return camera.error("left", "its mount is not to the left of this camera's");
  const double skew =
      std::max(norm(apart.rotation.to_vector()),
               std::atan2(std::hypot(apart.position.x, apart.position.z), baseline));
  if (skew > 1e-3) {
    camera.warn("left", fmt::format("the pair is {:.2g} deg from parallel and side by side, and "
                                    "its images are not rectified",
                                    skew / radians_per_degree));
  }
  for (std::size_t i = 0; i < right.source_count; ++i)
    plan.sensors[own->second + i].figures.stereo_baseline = baseline;
}

}  // namespace hilsense

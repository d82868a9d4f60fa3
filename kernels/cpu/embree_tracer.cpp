#include "kernels/cpu/embree_tracer.h"

#include "kernels/rays/embree.h"

namespace hilsense {
namespace {

constexpr int packet_width = 8;

// Embree is watertight along edges, but about one ray in a hundred that runs exactly through a
// vertex slips out. So a ray that meets nothing gets a second try, a microradian aside.
constexpr std::array<Float3, 2> nudges{{{}, {7.1e-7F, -4.3e-7F, 5.9e-7F}}};

/// Traces those of eight rays that have no hit yet.
void trace_packet(RTCScene scene, const Ray* rays, Float3 nudge, const CutOuts& cut_outs,
                  Hit* hits) {
  alignas(32) std::array<int, packet_width> live{};
  for (int i = 0; i < packet_width; ++i) live[i] = rays[i].is_live() && !hits[i].exists() ? -1 : 0;
  if (std::ranges::count(live, 0) == packet_width) return;
  RTCRayHit8 packet{};
  RTCRay8& in = packet.ray;
  RTCHit8& out = packet.hit;
  for (int i = 0; i < packet_width; ++i) {
    const Ray& ray = rays[i];
    const Float3 direction = ray.direction + nudge;
    std::tie(in.org_x[i], in.org_y[i], in.org_z[i]) =
        std::tuple(ray.origin.x, ray.origin.y, ray.origin.z);
    std::tie(in.dir_x[i], in.dir_y[i], in.dir_z[i]) =
        std::tuple(direction.x, direction.y, direction.z);
    std::tie(in.tnear[i], in.tfar[i], in.mask[i]) = std::tuple(ray.near, ray.far, ~0U);
    out.geomID[i] = RTC_INVALID_GEOMETRY_ID;
  }
  embree::Query(embree::Coherence::low, cut_outs).intersect(scene, live.data(), packet);
  for (int i = 0; i < packet_width; ++i) {
    if (out.geomID[i] != RTC_INVALID_GEOMETRY_ID)
      hits[i] = {in.tfar[i], out.primID[i], out.u[i], out.v[i]};
  }
}

}  // namespace

struct EmbreeTracer::Scenes {
  embree::Device device = embree::make_device();
  std::vector<embree::Scene> by_mesh;
};

EmbreeTracer::EmbreeTracer(const std::vector<Mesh>& meshes) {
  if (meshes.empty()) return;
  scenes_ = std::make_unique<Scenes>();
  for (const Mesh& mesh : meshes) {
    scenes_->by_mesh.push_back(embree::make_scene(scenes_->device.get(), mesh,
                                                  RTC_SCENE_FLAG_ROBUST | embree::allows_filters,
                                                  RTC_BUILD_QUALITY_MEDIUM));
  }
}

EmbreeTracer::~EmbreeTracer() = default;

void EmbreeTracer::trace(std::uint32_t mesh, const lanes::Each<Ray>& rays, lanes::Each<Hit>& hits,
                         const CutOuts& cut_outs, Spacing /*spacing*/) const {
  lanes::for_each([&](int i) { hits[i] = {}; });
  for (int first = 0; first < lanes::count; first += packet_width) {
    for (const Float3 nudge : nudges)
      trace_packet(scenes_->by_mesh[mesh].get(), &rays[first], nudge, cut_outs, &hits[first]);
  }
}

Hit EmbreeTracer::trace(std::uint32_t mesh, const Ray& ray, const CutOuts& cut_outs,
                        Search search) const {
  embree::Query query(embree::Coherence::low, cut_outs);
  for (const Float3 nudge : nudges) {
    const Float3 d = ray.direction + nudge;
    RTCRayHit one{
        {ray.origin.x, ray.origin.y, ray.origin.z, ray.near, d.x, d.y, d.z, 0, ray.far, ~0U, 0, 0},
        {}};
    one.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    if (search == Search::any) {
      query.occlude(scenes_->by_mesh[mesh].get(), one.ray);
      return one.ray.tfar < 0 ? Hit{ray.far} : Hit{};
    }
    query.intersect(scenes_->by_mesh[mesh].get(), one);
    if (one.hit.geomID != RTC_INVALID_GEOMETRY_ID)
      return {one.ray.tfar, one.hit.primID, one.hit.u, one.hit.v};
  }
  return {};
}

}  // namespace hilsense

// Embree 3 (Debian 12) and 4 (Ubuntu 24.04) alike.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "kernels/host/control_group.h"
#include "kernels/rays/geometry.h"
#include "models/rays/scene.h"

namespace hilsense::embree {

using Device = std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)>;

inline void check(RTCDevice device) {
  const RTCError error = rtcGetDeviceError(device);
  if (error == RTC_ERROR_OUT_OF_MEMORY)
    throw std::runtime_error("the scene does not fit into memory");
  if (error != RTC_ERROR_NONE)
    throw std::runtime_error("Embree failed with error " + std::to_string(error));
}

inline Device make_device() {
  const std::string settings = "threads=" + std::to_string(usable_cores());  // it knows no quota
  Device device(rtcNewDevice(settings.c_str()), rtcReleaseDevice);
  check(device.get());
  return device;
}

using Scene = std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)>;

inline Scene make_scene(RTCDevice device, const Mesh& mesh, RTCSceneFlags flags,
                        RTCBuildQuality quality) {
  Scene scene(rtcNewScene(device), rtcReleaseScene);
  rtcSetSceneFlags(scene.get(), flags);
  rtcSetSceneBuildQuality(scene.get(), quality);
  const std::unique_ptr<RTCGeometryTy, decltype(&rtcReleaseGeometry)> geometry(
      rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE), rtcReleaseGeometry);
  auto* corners = static_cast<Float3*>(rtcSetNewGeometryBuffer(
      geometry.get(), RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Float3), mesh.size()));
  auto* indices = static_cast<unsigned*>(
      rtcSetNewGeometryBuffer(geometry.get(), RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                              3 * sizeof(unsigned), mesh.size() / 3));
  check(device);
  std::ranges::copy(mesh, corners);
  std::iota(indices, indices + mesh.size(), 0);
  rtcCommitGeometry(geometry.get());
  rtcAttachGeometry(scene.get(), geometry.get());
  rtcCommitScene(scene.get());
  check(device);
  return scene;
}

/// Whether Embree may expect the rays of a packet to take the same way.
enum class Coherence { low, high };

#if RTC_VERSION_MAJOR >= 4
using Context = RTCRayQueryContext;
constexpr RTCSceneFlags allows_filters = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;
#else
using Context = RTCIntersectContext;
constexpr RTCSceneFlags allows_filters = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;
#endif

/// Casts rays, past any cut-outs if the scene `allows_filters`.
class Query : Context {
 public:
#if RTC_VERSION_MAJOR >= 4
  explicit Query(Coherence coherence, const CutOuts& cut_outs = {})
      : Context(), cut_outs_(cut_outs) {
    rtcInitRayQueryContext(this);
    if (coherence == Coherence::high) flags_ = RTC_RAY_QUERY_FLAG_COHERENT;
  }

  void intersect(RTCScene scene, RTCRayHit& ray) { cast(rtcIntersect1, scene, &ray); }
  void intersect(RTCScene scene, const int* live, RTCRayHit8& rays) {
    cast(rtcIntersect8, live, scene, &rays);
  }
  void intersect(RTCScene scene, const int* live, RTCRayHit16& rays) {
    cast(rtcIntersect16, live, scene, &rays);
  }
  void occlude(RTCScene scene, RTCRay& ray) {
    cast<RTCOccludedArguments>(rtcOccluded1, scene, &ray);
  }

 private:
  template <class Arguments = RTCIntersectArguments>
  void cast(auto function, auto... leading) {
    Arguments arguments{};
    arguments.flags = flags_ | RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
    arguments.feature_mask = RTC_FEATURE_FLAG_ALL;
    arguments.context = this;
    arguments.filter = cut_outs_.exist() ? skip_holes : nullptr;
    function(leading..., &arguments);
  }

  RTCRayQueryFlags flags_ = RTC_RAY_QUERY_FLAG_NONE;
#else
  explicit Query(Coherence coherence, const CutOuts& cut_outs = {})
      : Context(), cut_outs_(cut_outs) {
    rtcInitIntersectContext(this);
    if (coherence == Coherence::high) flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    if (cut_outs.exist()) filter = skip_holes;
  }

  void intersect(RTCScene scene, RTCRayHit& ray) { rtcIntersect1(scene, this, &ray); }
  void intersect(RTCScene scene, const int* live, RTCRayHit8& rays) {
    rtcIntersect8(live, scene, this, &rays);
  }
  void intersect(RTCScene scene, const int* live, RTCRayHit16& rays) {
    rtcIntersect16(live, scene, this, &rays);
  }
  void occlude(RTCScene scene, RTCRay& ray) { rtcOccluded1(scene, this, &ray); }

 private:
#endif

  static void skip_holes(const RTCFilterFunctionNArguments* found) {
    const CutOuts& cut_outs = static_cast<const Query*>(found->context)->cut_outs_;
    for (unsigned i = 0; i < found->N; ++i) {
      if (found->valid[i] != 0 && cut_outs.is_hole({0, RTCHitN_primID(found->hit, found->N, i),
                                                    RTCHitN_u(found->hit, found->N, i),
                                                    RTCHitN_v(found->hit, found->N, i)}))
        found->valid[i] = 0;
    }
  }

  CutOuts cut_outs_;
};

}  // namespace hilsense::embree

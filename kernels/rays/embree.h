// Embree 3 (Debian 12) and 4 (Ubuntu 24.04) alike.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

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
  Device device(rtcNewDevice(nullptr), rtcReleaseDevice);
  check(device.get());
  return device;
}

#if RTC_VERSION_MAJOR >= 4
inline void intersect(RTCScene scene, RTCRayHit& ray) { rtcIntersect1(scene, &ray); }
inline void intersect(RTCScene scene, const int* live, RTCRayHit8& rays) {
  rtcIntersect8(live, scene, &rays);
}
#else
inline RTCIntersectContext context() {
  RTCIntersectContext made;
  rtcInitIntersectContext(&made);
  return made;
}

inline void intersect(RTCScene scene, RTCRayHit& ray) {
  RTCIntersectContext plain = context();
  rtcIntersect1(scene, &plain, &ray);
}

inline void intersect(RTCScene scene, const int* live, RTCRayHit8& rays) {
  RTCIntersectContext plain = context();
  rtcIntersect8(live, scene, &plain, &rays);
}
#endif

}  // namespace hilsense::embree

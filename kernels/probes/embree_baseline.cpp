// Embree at its fastest, which is not how the CPU back end uses it: that needs watertight hits.
#include <cmath>

#include "kernels/host/host_clock.h"
#include "kernels/host/thread_pool.h"
#include "kernels/probes/fans.h"
#include "kernels/rays/embree.h"

namespace hilsense {
namespace {

/// The cosine and sine of evenly spaced angles.
std::vector<std::array<float, 2>> circle(float first, float step, std::uint32_t count) {
  std::vector<std::array<float, 2>> points(count);
  for (float angle = first; auto& point : points) {
    point = {std::cos(angle), std::sin(angle)};
    angle += step;
  }
  return points;
}

/// Each packet is two rows of a fan high.
template <class Packet>
std::int64_t time_packets(RTCScene scene, const Fan& fan, const std::vector<Float3>& origins,
                          embree::Coherence coherence, ThreadPool& pool) {
  constexpr std::uint32_t width = std::size(Packet{}.ray.tfar);
  const std::uint32_t rows = fan.layout.rows;
  const std::uint32_t columns = fan.layout.columns;
  const auto elevations = circle(fan.first_elevation, fan.elevation_step, rows);
  const auto azimuths = circle(0, static_cast<float>(two_pi / columns), columns);
  std::vector<float> ranges(origins.size() * rows * columns);
  alignas(64) std::array<int, width> live{};
  live.fill(-1);

  const std::int64_t began_ns = host_now_ns();
  pool.run(origins.size() * rows / 2, [&](std::size_t task) {
    const Float3 origin = origins[2 * task / rows];
    Packet packet{};
    auto& ray = packet.ray;
    for (std::uint32_t column = 0; column < columns; column += width / 2) {
      for (std::uint32_t i = 0; i < width; ++i) {
        const auto [level, up] = elevations[2 * task % rows + i % 2];
        const auto [forward, left] = azimuths[column + i / 2];
        std::tie(ray.org_x[i], ray.org_y[i], ray.org_z[i]) =
            std::tuple(origin.x, origin.y, origin.z);
        std::tie(ray.dir_x[i], ray.dir_y[i], ray.dir_z[i]) =
            std::tuple(level * forward, level * left, up);
        std::tie(ray.tfar[i], ray.mask[i]) = std::tuple(fan.range, ~0U);
        packet.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
      }
      embree::Query(coherence).intersect(scene, live.data(), packet);
      for (std::uint32_t i = 0; i < width; ++i)
        ranges[(2 * task + i % 2) * columns + column + i / 2] = ray.tfar[i];
    }
  });
  return host_now_ns() - began_ns;
}

}  // namespace

std::int64_t fastest_embree_ns(const Geometry& geometry, const Fan& fan,
                               const std::vector<Float3>& origins, int threads) {
  const embree::Device device = embree::make_device();
  const embree::Scene scene = embree::make_scene(device.get(), geometry.meshes.at(0),
                                                 RTC_SCENE_FLAG_NONE, RTC_BUILD_QUALITY_HIGH);
  ThreadPool pool(threads);
  std::int64_t best_ns = never;
  for (int run = 0; run < 3; ++run) {
    for (const auto coherence : {embree::Coherence::low, embree::Coherence::high}) {
      best_ns =
          std::min({best_ns, time_packets<RTCRayHit8>(scene.get(), fan, origins, coherence, pool),
                    time_packets<RTCRayHit16>(scene.get(), fan, origins, coherence, pool)});
    }
  }
  return best_ns;
}

}  // namespace hilsense

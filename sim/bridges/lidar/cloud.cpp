#include "sim/bridges/lidar/cloud.h"

#include "sim/bridges/bytes.h"

namespace hilsense::bridges::lidar {
namespace {

/// An absent field lies beyond the point, where everything reads as zero.
std::size_t offset_of(const v1::PointCloud& cloud, std::string_view name) {
  for (const v1::PointField& field : cloud.fields()) {
    if (field.name() == name) return field.offset();
  }
  return cloud.point_step();
}

void read_range_image(const v1::PointCloud& cloud, ByteSpan data, std::vector<Return>& returns) {
  const int rings =
      std::min({cloud.ring_elevations_size(), cloud.ring_azimuths_size(), cloud.ring_times_size()});
  const std::size_t cells =
      std::min(data.size() / 2, std::size_t{cloud.width()} * static_cast<std::size_t>(rings));
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const double range = cloud.range_scale() * get<std::uint16_t>(data, 2 * cell);
    if (range == 0) continue;
    const auto ring = static_cast<std::uint16_t>(cell / cloud.width());
    const auto column = static_cast<double>(cell % cloud.width());
    const double azimuth = cloud.ring_azimuths(ring) + column * cloud.azimuth_step();
    const double elevation = cloud.ring_elevations(ring);
    const Vec3 direction{std::cos(elevation) * std::cos(azimuth),
                         std::cos(elevation) * std::sin(azimuth), std::sin(elevation)};
    returns.push_back({narrowed(range * direction), 0,
                       static_cast<float>(cloud.ring_times(ring) + column * cloud.time_step()),
                       ring, 0});
  }
}

}  // namespace

void read_returns(const v1::PointCloud& cloud, std::vector<Return>& returns) {
  returns.clear();
  const ByteSpan data(reinterpret_cast<const std::uint8_t*>(cloud.data().data()),
                      cloud.data().size());
  if (cloud.ring_elevations_size() > 0) return read_range_image(cloud, data, returns);
  const std::size_t step = cloud.point_step();
  const std::size_t x = offset_of(cloud, "x");
  const std::size_t y = offset_of(cloud, "y");
  const std::size_t z = offset_of(cloud, "z");
  const std::size_t intensity = offset_of(cloud, "intensity");
  const std::size_t time = offset_of(cloud, "time");
  const std::size_t ring = offset_of(cloud, "ring");
  const std::size_t echo = offset_of(cloud, "echo");
  for (ByteSpan rest = data; step > 0 && rest.size() >= step; rest = rest.subspan(step)) {
    const ByteSpan point = rest.first(step);
    const Float3 position{get<float>(point, x), get<float>(point, y), get<float>(point, z)};
    if (std::isnan(position.x)) continue;
    returns.push_back({position, get<float>(point, intensity), get<float>(point, time),
                       get<std::uint16_t>(point, ring), get<std::uint8_t>(point, echo)});
  }
}

std::optional<std::size_t> column_of(const Return& found, const v1::Sweep& sweep) {
  const double column = std::round(found.time / sweep.column_time());
  if (!(column >= 0 && column < sweep.columns())) return std::nullopt;
  return static_cast<std::size_t>(column);
}

}  // namespace hilsense::bridges::lidar

// Lidars, radars and cameras, which have a topic for each instance.
#include <cstring>

#include <hilsense/v1/camera.pb.h>
#include <hilsense/v1/lidar.pb.h>
#include <hilsense/v1/radar.pb.h>

#include "sim/tools/record/ros2/conversions.h"

namespace hilsense::recording::ros2 {
namespace {

constexpr bool is_big_endian = false;

Cdr& begin_message(const Context& context) {
  return context.cdr.restart().header(context.stamp_ns(0), context.instances[0].frame);
}

void send(const Context& context, std::size_t output) {
  context.emit(context.instances[0].channels[output], context.cdr.bytes());
}

void send_cloud(const Context& context, const v1::PointCloud& cloud) {
  constexpr std::uint32_t one_each = 1;
  context.require(cloud.point_step() > 0);
  const bool is_dense = cloud.height() == 0;
  // NOLINTNEXTLINE(*DivideZero): required above
  const auto points = static_cast<std::uint32_t>(cloud.data().size() / cloud.point_step());
  const std::uint32_t width = is_dense ? points : cloud.width();
  Cdr& cdr = begin_message(context).add(is_dense ? 1 : cloud.height(), width);
  cdr.add(static_cast<std::uint32_t>(cloud.fields_size()));
  for (const v1::PointField& field : cloud.fields())
    cdr.add(field.name(), field.offset(), static_cast<std::uint8_t>(field.type()), one_each);
  cdr.add(is_big_endian, cloud.point_step(), width * cloud.point_step());
  cdr.sequence(cloud.data()).add(is_dense);
  send(context, 0);
}

/// With no points yet. They will be x, y, z and then the fields named, all floats.
v1::PointCloud cloud_of_floats(std::vector<std::string> names) {
  names.insert(names.begin(), {"x", "y", "z"});
  v1::PointCloud cloud;
  for (const std::string& name : names) {
    v1::PointField& field = *cloud.add_fields();
    field.set_name(name);
    field.set_offset(cloud.point_step());
    field.set_type(v1::PointField::FLOAT32);
    cloud.set_point_step(cloud.point_step() + sizeof(float));
  }
  return cloud;
}

template <class... More>
void add_point(v1::PointCloud& cloud, double range, double azimuth, double elevation,
               More... more) {
  const double level = range * std::cos(elevation);
  const std::array point{
      static_cast<float>(level * std::cos(azimuth)), static_cast<float>(level * std::sin(azimuth)),
      static_cast<float>(range * std::sin(elevation)), static_cast<float>(more)...};
  cloud.mutable_data()->append(reinterpret_cast<const char*>(point.data()), sizeof point);
}

v1::PointCloud points_of_range_image(const Context& context, const v1::PointCloud& image) {
  const auto rings = static_cast<int>(image.height());
  std::uint16_t count = 0;
  context.require(image.ring_elevations_size() == rings && image.ring_azimuths_size() == rings &&
                  image.ring_times_size() == rings &&
                  image.data().size() == sizeof count * image.width() * image.height());
  v1::PointCloud cloud = cloud_of_floats({"time"});
  cloud.set_width(image.width());
  cloud.set_height(image.height());
  const char* next = image.data().data();
  for (int ring = 0; ring < rings; ++ring) {
    for (std::uint32_t column = 0; column < image.width(); ++column, next += sizeof count) {
      std::memcpy(&count, next, sizeof count);
      add_point(cloud, count > 0 ? count * image.range_scale() : std::nan(""),
                image.ring_azimuths(ring) + column * image.azimuth_step(),
                image.ring_elevations(ring), image.ring_times(ring) + column * image.time_step());
    }
  }
  return cloud;
}

void lidar(const Context& context) {
  auto cloud = context.parse<v1::PointCloud>();
  if (cloud.range_scale() > 0) cloud = points_of_range_image(context, cloud);
  send_cloud(context, cloud);
}

void radar(const Context& context) {
  const auto radar = context.parse<v1::Radar>();
  for (const int size : {radar.azimuth_size(), radar.elevation_size(), radar.range_rate_size(),
                         radar.cross_section_size(), radar.snr_size()})
    context.require(size == radar.range_size());
  v1::PointCloud cloud = cloud_of_floats({"range_rate", "cross_section", "snr"});
  for (int i = 0; i < radar.range_size(); ++i) {
    add_point(cloud, radar.range(i), radar.azimuth(i), radar.elevation(i), radar.range_rate(i),
              radar.cross_section(i), radar.snr(i));
  }
  send_cloud(context, cloud);
}

void send_camera_info(const Context& context, const v1::Image& image) {
  constexpr std::uint32_t none = 0;
  const bool is_fisheye = image.lens() == "equidistant";
  std::vector<double> distortion(image.distortion().begin(), image.distortion().end());
  distortion.resize(is_fisheye ? 4 : 5);
  const double fx = image.fx();
  const double fy = image.fy();
  const double cx = image.cx();
  const double cy = image.cy();
  Cdr& cdr = begin_message(context).add(image.height(), image.width());
  cdr.add(is_fisheye ? "equidistant" : "plumb_bob").sequence(distortion);
  cdr.add(std::array<double, 9>{fx, 0, cx, 0, fy, cy, 0, 0, 1});
  cdr.add(std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1});  // it is no half of a stereo pair
  cdr.add(std::array<double, 12>{fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0});
  cdr.add(none, none);                     // binning
  cdr.add(none, none, none, none, false);  // the region of interest is the whole image
  send(context, 1);
}

void camera(const Context& context) {
  const auto image = context.parse<v1::Image>();
  context.require(image.height() > 0);
  // NOLINTNEXTLINE(*DivideZero): required above
  const auto row_bytes = static_cast<std::uint32_t>(image.data().size() / image.height());
  begin_message(context)
      .add(image.height(), image.width(), image.encoding(), is_big_endian, row_bytes)
      .sequence(image.data());
  send(context, 0);
  send_camera_info(context, image);
}

}  // namespace

std::vector<Conversion> ray_conversions() {
  return {
      {"hilsense.v1.PointCloud", Shape::each_instance, {{"", "sensor_msgs/PointCloud2"}}, lidar},
      {"hilsense.v1.Radar", Shape::each_instance, {{"", "sensor_msgs/PointCloud2"}}, radar},
      {"hilsense.v1.Image",
       Shape::camera,
       {{"/image_raw", "sensor_msgs/Image"}, {"/camera_info", "sensor_msgs/CameraInfo"}},
       camera},
  };
}

}  // namespace hilsense::recording::ros2

// Lidars, radars and cameras, which have a topic for each instance.
#include <cstring>

#include <hilsense/v1/camera.pb.h>
#include <hilsense/v1/lidar.pb.h>
#include <hilsense/v1/radar.pb.h>

#include "sim/bridges/lidar/cloud.h"
#include "sim/bridges/ros2/messages/conversions.h"

namespace hilsense::bridges::ros2 {
namespace {

constexpr bool is_big_endian = false;

void send_cloud(const Context& context, const v1::PointCloud& cloud) {
  constexpr std::uint32_t one_each = 1;
  context.require(cloud.point_step() > 0);
  const bool is_dense = cloud.height() == 0;
  // NOLINTNEXTLINE(*DivideZero): required above
  const auto points = static_cast<std::uint32_t>(cloud.data().size() / cloud.point_step());
  const std::uint32_t width = is_dense ? points : cloud.width();
  Cdr& cdr = context.begin().add(is_dense ? 1 : cloud.height(), width);
  cdr.add(static_cast<std::uint32_t>(cloud.fields_size()));
  for (const v1::PointField& field : cloud.fields())
    cdr.add(field.name(), field.offset(), static_cast<std::uint8_t>(field.type()), one_each);
  cdr.add(is_big_endian, cloud.point_step(), width * cloud.point_step());
  cdr.sequence(cloud.data()).add(is_dense);
  context.send(0);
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

bool is_planar(const v1::TopicInfo& info) {
  const v1::Sweep& sweep = info.figures().sweep();
  return sweep.elevations_size() == 1 && sweep.azimuths_size() == 1 &&
         std::abs(sweep.elevations(0)) < 1e-6;
}

/// A `ros.topic` is that of the scan, if there is one, as in Gazebo.
Outputs lidar_outputs(const v1::TopicInfo& info, const std::string& name) {
  if (!is_planar(info)) return {{name, "sensor_msgs/PointCloud2"}};
  const bool is_named = !info.ros().topic().empty();
  return {{name + (is_named ? "/points" : ""), "sensor_msgs/PointCloud2"},
          {name + (is_named ? "" : "/scan"), "sensor_msgs/LaserScan"}};
}

/// In the order of firing, so that `time_increment` can undo the motion's distortion.
void send_scan(const Context& context, const v1::PointCloud& cloud) {
  const v1::Figures& figures = context.info.figures();
  const v1::Sweep& sweep = figures.sweep();
  std::vector<float> ranges(sweep.columns(), std::numeric_limits<float>::infinity());
  std::vector<float> intensities(sweep.columns());
  std::vector<lidar::Return> returns;
  lidar::read_returns(cloud, returns);
  for (const lidar::Return& found : returns) {
    const std::optional<std::size_t> column = lidar::column_of(found, sweep);
    if (!column || found.echo > 0) continue;
    ranges[*column] = std::hypot(found.position.x, found.position.y);
    intensities[*column] = found.intensity;
  }
  const double first = std::remainder(sweep.first_azimuth() + sweep.azimuths(0), two_pi);
  context.begin().add(to_floats<7>(
      {first, first + (sweep.columns() - 1) * sweep.azimuth_step(), sweep.azimuth_step(),
       sweep.column_time(), 1 / context.info.rate_hz(), figures.min_range(), figures.max_range()}));
  context.cdr.sequence(ranges).sequence(intensities);
  context.send(1);
}

void sweep(const Context& context) {
  auto cloud = context.parse<v1::PointCloud>();
  if (is_planar(context.info)) send_scan(context, cloud);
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
  const bool is_fisheye = image.lens() == "equidistant" || image.lens() == "double_sphere";
  std::vector<double> distortion(image.distortion().begin(), image.distortion().end());
  if (!is_fisheye) distortion.resize(5);
  const double fx = image.fx();
  const double fy = image.fy();
  const double cx = image.cx();
  const double cy = image.cy();
  Cdr& cdr = context.begin().add(image.height(), image.width());
  cdr.add(is_fisheye ? image.lens() : "plumb_bob").sequence(distortion);
  cdr.add(std::array<double, 9>{fx, 0, cx, 0, fy, cy, 0, 0, 1});
  cdr.add(std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1});  // no rectification
  const double shift = 0 - fx * context.info.figures().stereo_baseline();
  cdr.add(std::array<double, 12>{fx, 0, cx, shift, 0, fy, cy, 0, 0, 0, 1, 0});
  cdr.add(none, none);                     // binning
  cdr.add(none, none, none, none, false);  // the region of interest is the whole image
  context.send(1);
}

/// Subscribers look for `camera_info` beside the image.
Outputs camera_outputs(const v1::TopicInfo& info, const std::string& name) {
  const std::string image = name == info.ros().topic() ? name : name + "/image_raw";
  return {{image, "sensor_msgs/Image"},
          {image.substr(0, image.rfind('/') + 1) + "camera_info", "sensor_msgs/CameraInfo"}};
}

void camera(const Context& context) {
  const auto image = context.parse<v1::Image>();
  context.require(image.height() > 0);
  // NOLINTNEXTLINE(*DivideZero): required above
  const auto row_bytes = static_cast<std::uint32_t>(image.data().size() / image.height());
  context.begin()
      .add(image.height(), image.width(), image.encoding(), is_big_endian, row_bytes)
      .sequence(image.data());
  context.send(0);
  send_camera_info(context, image);
}

}  // namespace

std::vector<Conversion> ray_conversions() {
  return {
      {"hilsense.v1.PointCloud", Shape::each_instance, lidar_outputs, sweep},
      {"hilsense.v1.Radar", Shape::each_instance, only("sensor_msgs/PointCloud2"), radar},
      {"hilsense.v1.Image", Shape::camera, camera_outputs, camera},
  };
}

}  // namespace hilsense::bridges::ros2

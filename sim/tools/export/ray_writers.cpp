#include <fmt/core.h>
#include <hilsense/v1/camera.pb.h>
#include <hilsense/v1/lidar.pb.h>
#include <png.h>

#include "sim/tools/export/writers.h"

namespace hilsense {
namespace {

template <class Number>
std::span<const Number> numbers_in(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const Number*>(bytes.data()), bytes.size() / sizeof(Number)};
}

std::string to_png(const void* pixels, std::uint32_t width, std::uint32_t height,
                   std::uint32_t format) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = format;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels, 0, nullptr) == 0)
    throw std::runtime_error(std::string("cannot make a PNG: ") + image.message);
  file.resize(size);
  return file;
}

std::string image_to_png(const v1::Image& image, std::span<const std::byte> pixels) {
  if (image.encoding() != "32FC1")
    return to_png(pixels.data(), image.width(), image.height(),
                  image.encoding() == "rgb8" ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY);
  std::vector<std::uint16_t> millimetres;
  for (const float depth : numbers_in<float>(pixels)) {
    const float rounded = std::round(1000 * depth);
    millimetres.push_back(rounded > 0 && rounded <= UINT16_MAX ? static_cast<std::uint16_t>(rounded)
                                                               : 0);
  }
  return to_png(millimetres.data(), image.width(), image.height(), PNG_FORMAT_LINEAR_Y);
}

/// The negative scale means little-endian, and the rows run upward.
std::string depth_to_pfm(const v1::Image& image, std::span<const std::byte> pixels) {
  std::string file = fmt::format("Pf\n{} {}\n-1.0\n", image.width(), image.height());
  const std::size_t row_bytes = image.width() * sizeof(float);
  for (std::size_t row = image.height(); row-- > 0;)
    file.append(reinterpret_cast<const char*>(&pixels[row * row_bytes]), row_bytes);
  return file;
}

/// The fields of a point follow one another without gaps, so its bytes are a PLY vertex as they
/// are.
std::string cloud_to_ply(const v1::PointCloud& cloud, std::span<const std::byte> points) {
  std::string file = fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n",
                                 points.size() / cloud.point_step());
  for (const v1::PointField& field : cloud.fields()) {
    const char* type = field.type() == v1::PointField::FLOAT32  ? "float"
                       : field.type() == v1::PointField::UINT16 ? "ushort"
                                                                : "uchar";
    file += fmt::format("property {} {}\n", type, field.name());
  }
  return file.append("end_header\n")
      .append(reinterpret_cast<const char*>(points.data()), points.size());
}

std::string times_of(const RawFrame& frame) {
  return fmt::format("{},{}", frame.decision.header.time_ns, frame.decision.header.stamp_ns);
}

template <class Encode>
FrameWriter file_for_each_frame(const SensorPlan& sensor, OutputFolder& folder,
                                const char* extension, Encode encode) {
  folder.claim(sensor.name);
  std::string& index = folder.text_of(sensor.name + ".csv");
  index = "time_ns,stamp_ns,file\n";
  return [&, extension, encode](const RawFrame& frame) {
    const std::string file = fmt::format("{:06}.{}", frame.index, extension);
    folder.write_whole(sensor.name + "/" + file, encode(frame.records()));
    const std::string row = times_of(frame) + "," + file + "\n";
    index += row;
    folder.added(row.size());
  };
}

}  // namespace

FrameWriter image_writer(const SensorPlan& sensor, OutputFolder& folder, DepthFormat depth) {
  v1::Image image;
  image.ParseFromString(sensor.constants);
  if (image.encoding() == "32FC1" && depth == DepthFormat::pfm)
    return file_for_each_frame(sensor, folder, "pfm", std::bind_front(depth_to_pfm, image));
  if (image.encoding() == "yuv422_yuy2") {
    return file_for_each_frame(sensor, folder, "yuyv", [](std::span<const std::byte> pixels) {
      return std::string(reinterpret_cast<const char*>(pixels.data()), pixels.size());
    });
  }
  return file_for_each_frame(sensor, folder, "png", std::bind_front(image_to_png, image));
}

FrameWriter cloud_writer(const SensorPlan& sensor, OutputFolder& folder) {
  v1::PointCloud cloud;
  cloud.ParseFromString(sensor.constants);
  if (cloud.range_scale() == 0)
    return file_for_each_frame(sensor, folder, "ply", std::bind_front(cloud_to_ply, cloud));
  return file_for_each_frame(sensor, folder, "png", [cloud](std::span<const std::byte> ranges) {
    return to_png(ranges.data(), cloud.width(), cloud.height(), PNG_FORMAT_LINEAR_Y);
  });
}

FrameWriter record_writer(const SensorPlan& sensor, OutputFolder& folder) {
  std::string& text = folder.text_of(sensor.name + ".csv");
  text = "time_ns,stamp_ns";
  for (const ArrayLayout& array : sensor.arrays) text += "," + array.name;
  text += '\n';
  return [&](const RawFrame& frame) {
    const std::size_t before = text.size();
    for (auto records = frame.records(); !records.empty();
         records = records.subspan(sensor.program.rays.layout.record_bytes)) {
      text += times_of(frame);
      for (const ArrayLayout& array : sensor.arrays)
        text += fmt::format(",{}", numbers_in<float>(records.subspan(array.offset))[0]);
      text += '\n';
    }
    folder.added(text.size() - before);
  };
}

}  // namespace hilsense

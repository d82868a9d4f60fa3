// The sensors of an SDF model that cast rays.
#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/sdf_sensor.h"

namespace hilsense::gazebo {
namespace {

std::string radians(double angle) { return fmt::format("{:.10g} rad", angle); }

/// One axis of a lidar's pattern. SDF's `resolution` multiplies the number of samples.
struct Fan {
  Fan(const Element& scan, double usual_samples)
      : rays(std::max(1.0, std::round(scan.number("samples").value_or(usual_samples) *
                                      scan.number("resolution").value_or(1)))) {
    std::tie(first, last) =
        std::minmax({scan.number("min_angle").value_or(0), scan.number("max_angle").value_or(0)});
  }

  double middle() const { return (first + last) / 2; }

  double rays;
  double first = 0;
  double last = 0;
};

}  // namespace

void SdfSensor::carry_number(const std::string& key, const Element& from, const std::string& path) {
  if (const auto value = from.number(path); value > 0) sensor_->set(key, *value);
}

void SdfSensor::carry_reach(const Element& from, const std::string& near, const std::string& far,
                            double usual_near, double first_azimuth, double fov) {
  constexpr double farthest = 1e6;
  const double min_range = from.number(near).value_or(usual_near);
  if (min_range > 0) sensor_->set("min_range", min_range);
  if (const auto value = from.number(far); value > 0)
    sensor_->set("max_range", std::min(*value, farthest));
  robot_.eyes.push_back({&part_, mount_, min_range, first_azimuth, fov});
}

void SdfSensor::carry_lidar() {
  const Element ray = element_["lidar"] ? element_["lidar"] : element_["ray"];
  const Fan across(ray["scan/horizontal"], 640);
  const Fan up(ray["scan/vertical"], 1);
  const std::string message = plugin_.text("output_type");
  ray["noise/type"].mark_read();
  if (ray.number("noise/mean").value_or(0) != 0)
    importer_.drop(ray["noise"], "the mean of the range's noise");
  const double fov = std::min(across.last - across.first, two_pi);
  const bool is_cone =
      message.ends_with("Range") || plugin_.text("@filename").ends_with("_range.so");
  if (is_cone || (up.rays == 1 && (across.rays == 1 || fov == 0))) {
    add("range", "", {{}, from_roll_pitch_yaw({0, -up.middle(), across.middle()})});
    const auto [narrow, wide] = std::minmax({fov, up.last - up.first});
    if (is_cone && narrow < 0.9 * wide) {
      importer_.remark(ray,
                       fmt::format("its rays span {:.3g} by {:.3g} rad, and become a round cone "
                                   "of the wider; if that sees the floor, lower its 'fov'",
                                   fov, up.last - up.first));
    }
    return carry_range(ray, is_cone ? std::min(wide, pi) : 0);
  }
  add("lidar");
  sensor_->set("columns", across.rays);
  sensor_->set("first_azimuth", radians(across.first));
  if (fov > 0 && fov < two_pi - 1e-4) sensor_->set("fov", radians(fov));
  sensor_->set("beams.count", up.rays);
  sensor_->set("beams.lowest", radians(up.rays == 1 ? up.middle() : up.first));
  sensor_->set("beams.highest", radians(up.rays == 1 ? up.middle() : up.last));
  carry_reach(ray, "range/min", "range/max", 0, across.first, fov);
  carry_number("resolution", ray, "range/resolution");
  carry_number("range_noise", ray, "noise/stddev");
  // Gazebo has a scan on the topic, and a cloud below it. Only a planar lidar has a scan here.
  const bool is_planar = up.rays == 1 && up.middle() == 0;
  const std::string name = topic();
  name_in_ros(is_planar || plugin_ || name.empty() ? name : name + "/points");
}

void SdfSensor::carry_range(const Element& ray, double fov) {
  if (fov > 0) sensor_->set("fov", radians(fov));
  carry_reach(ray, "range/min", "range/max", 0);
  carry_number("resolution", ray, "range/resolution");
  sensor_->set_per_axis("noise_density",
                        {ray.number("noise/stddev").value_or(0) / std::sqrt(rate_hz_)});
  if (lower_case(plugin_.any_text({"radiation_type", "radiation"})) == "ultrasound")
    sensor_->set("ros.radiation", "ultrasound");
  name_in_ros(topic());
}

/// Its cone points along minus z.
void SdfSensor::carry_sonar() {
  const Element sonar = element_["sonar"];
  add("range", "", {{}, from_roll_pitch_yaw({0, pi / 2, 0})});
  sensor_->set("fov", radians(2 * std::atan2(sonar.number("radius").value_or(0.5),
                                             sonar.number("max").value_or(1))));
  carry_reach(sonar, "min", "max", 0);
  sensor_->set("ros.radiation", "ultrasound");
  name_in_ros(topic());
}

void SdfSensor::carry_cameras() {
  const std::string type = lower_case(element_.text("@type"));
  const std::string given = plugin_.any_text({"camera_name", "cameraName"});
  const std::string stem = !given.empty() ? given : element_.name();
  const auto carry = [&](const Element& camera, const char* output, const std::string& suffix,
                         const std::string& below, std::string classic, const char* old_key) {
    carry_camera(camera, output, suffix);
    if (const std::string old = plugin_.text(old_key); !old.empty())
      classic = old.starts_with('/') ? old : fmt::format("{}/{}", stem, old);
    const std::string name = topic(classic);
    name_in_ros(plugin_ || name.empty() ? name : name + below, camera);
  };
  const Element first = element_["camera"];
  if (type == "multicamera" && first) {
    std::string left;
    for (const Element& camera : element_.children("camera")) {
      carry(camera, "", "_" + camera.name(), "/" + camera.name(),
            fmt::format("{}/{}/image_raw", stem, camera.name()), "none");
      if (camera.name() == "right" && !left.empty()) sensor_->set_text("left", left);
      if (camera.name() == "left") left = sensor_->name;
    }
  } else if (type.starts_with("rgbd") || (type == "depth" && plugin_)) {
    carry(first, "", "", "/image", stem + "/image_raw", "imageTopicName");
    carry(first, "depth", "_depth", "/depth_image", stem + "/depth/image_raw",
          "depthImageTopicName");
  } else {
    const bool has_labels = type.starts_with("segmentation");
    carry(first,
          type.starts_with("depth") ? "depth"
          : has_labels              ? "labels"
                                    : "",
          "", has_labels ? "/labels_map" : "", stem + "/image_raw", "imageTopicName");
  }
}

void SdfSensor::carry_camera(const Element& camera, const std::string& output,
                             const std::string& suffix) {
  constexpr double usual_fov = 1.047;
  add("camera", suffix, written_pose(camera["pose"]));
  const std::string pixels = camera.text("image/format");
  const bool is_grey = pixels.starts_with('L');
  if (output.empty() && !pixels.empty() && pixels != "L8" && pixels != "L_INT8" &&
      pixels != "R8G8B8" && pixels != "RGB_INT8")
    importer_.drop(camera["image/format"], "the format " + in_quotes(pixels));
  sensor_->set("output", !output.empty() ? output : is_grey ? "mono" : "rgb");
  sensor_->set("width", camera.number("image/width").value_or(320));
  sensor_->set("height", camera.number("image/height").value_or(240));
  const double fov = camera.number("horizontal_fov").value_or(usual_fov);
  if (!camera.number("lens/intrinsics/fx")) sensor_->set("fov", radians(fov));
  for (const std::string key : {"fx", "fy", "cx", "cy"})
    carry_number("intrinsics." + key, camera, "lens/intrinsics/" + key);
  const Element clip =
      output == "depth" && camera["depth_camera/clip"] ? camera["depth_camera"] : camera;
  carry_reach(clip, "clip/near", "clip/far", 0.1, -fov / 2, fov);
  if (output == "depth") carry_number("depth_noise", camera, "noise/stddev");
  bool is_distorted = false;
  for (const std::string key : {"k1", "k2", "k3", "p1", "p2"}) {
    const double value = camera.number("distortion/" + key).value_or(0);
    if (value != 0) sensor_->set("distortion." + key, value);
    is_distorted |= value != 0;
  }
  if (is_distorted) sensor_->set("lens", "radtan");
  const std::string info = camera.text("camera_info_topic");
  const std::string image = element_.text("topic");
  if (!info.empty() &&
      words_of(info, "/") != words_of(image.substr(0, image.rfind('/') + 1) + "camera_info", "/"))
    importer_.drop(camera["camera_info_topic"],
                   in_quotes(info) + "; camera_info is beside the image");
}

}  // namespace hilsense::gazebo

// The sensors of an SDF model that cast no rays, and of which it gives little but their noise.
#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/tools/import/gazebo/sdf_sensor.h"

namespace hilsense::gazebo {
namespace {

std::vector<std::string> three_axes(const std::string& path) {
  return {path + "/x", path + "/y", path + "/z"};
}

}  // namespace

void SdfSensor::carry_noise(const std::string& section, const std::vector<std::string>& axes,
                            const std::vector<double>& scales, bool has_converter) {
  std::map<std::string, std::vector<double>> terms;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Element noise =
        element_[axes[i]]["noise"] ? element_[axes[i]]["noise"] : element_[axes[i]];
    const bool is_off = noise.text("@type") == "none";
    if (is_off) noise.mark_read();
    const auto term = [&](const char* name) {
      return is_off ? 0 : noise.number(name).value_or(0) * (scales.empty() ? 1 : scales[i]);
    };
    const double correlation_time_s = noise.number("dynamic_bias_correlation_time").value_or(0);
    // SDF's stddev is that of a sample, and its dynamic bias is given by the noise that drives it.
    terms["noise_density"].push_back(term("stddev") / std::sqrt(rate_hz_));
    terms["markov_bias"].push_back(term("dynamic_bias_stddev") *
                                   std::sqrt(std::max(correlation_time_s, 0.0) / 2));
    terms["correlation_time"].push_back(correlation_time_s);
    terms["bias"].push_back(term("mean") + term("bias_mean"));
    terms["turn_on_bias"].push_back(term("bias_stddev"));
    if (has_converter) terms["resolution"].push_back(term("precision"));
    if (term("bias_mean") != 0)
      importer_.drop(noise, "the random sign that Gazebo gives bias_mean");
  }
  for (const char* key : {"noise_density", "bias", "turn_on_bias", "markov_bias"})
    sensor_->set_per_axis(section + key, terms[key]);
  if (std::ranges::max(terms["markov_bias"]) == 0) terms.erase("correlation_time");
  for (const char* key : {"correlation_time", "resolution"}) {
    if (!terms.contains(key)) continue;
    const auto extremes = std::ranges::minmax(terms[key]);
    sensor_->set_per_axis(section + key, {extremes.max});
    if (extremes.min != extremes.max)
      importer_.drop(element_, fmt::format("a {} for each axis; all have the largest", key));
  }
}

double SdfSensor::noise_size(const std::vector<std::string>& axes) const {
  double largest = 0;
  for (const std::string& axis : axes) {
    for (const char* term : {"stddev", "mean", "bias_mean", "bias_stddev"})
      largest = std::max(largest, std::abs(element_[axis]["noise"].number(term).value_or(0)));
  }
  return largest;
}

void SdfSensor::carry_imu() {
  add("imu");
  const bool is_old = !element_.text("imu/noise/type").empty();  // SDF 1.4 has one for all axes
  const auto axes = [&](const char* old, const char* path) {
    return is_old ? std::vector<std::string>(3, old) : three_axes(path);
  };
  carry_noise("accel.", axes("imu/noise/accel", "imu/linear_acceleration"));
  carry_noise("gyro.", axes("imu/noise/rate", "imu/angular_velocity"));
  if (element_.flag("imu/enable_orientation", true)) sensor_->set("orientation", "true");
  name_in_ros(topic());
}

/// SDF says tesla, but Gazebo adds the noise to a field in gauss, and files are written to suit it.
void SdfSensor::carry_magnetometer() {
  constexpr double worst_real_noise = 1e-5;
  add("magnetometer");
  const std::vector<std::string> axes = three_axes("magnetometer");
  const double size = noise_size(axes);
  const bool is_gauss = size >= worst_real_noise;
  if (is_gauss) {
    importer_.remark(element_, fmt::format("the noise of {}, {:g}, is taken as gauss, since in "
                                           "tesla it would rival the Earth's field",
                                           sensor_->name, size));
  }
  carry_noise("", axes, std::vector<double>(3, is_gauss ? 1e-4 : 1));
  name_in_ros(topic());
}

void SdfSensor::carry_barometer() {
  add("barometer");
  carry_noise("", {"air_pressure/pressure"});
  name_in_ros(topic());
}

void SdfSensor::carry_airspeed() {
  add("airspeed");
  carry_noise("", {"air_speed/pressure"});
  name_in_ros(topic());
}

/// SDF says metres, but Gazebo adds a navsat's horizontal noise to its degrees.
void SdfSensor::carry_gnss() {
  constexpr double most_degrees = 1e-3;  // 111 m, and as metres better than any receiver
  constexpr double semi_major_axis = 6378137;
  constexpr double eccentricity_squared = 6.69437999014e-3;
  add("gnss");
  const std::string root = element_["gps"] ? "gps/" : "navsat/";
  const auto axes = [&](const std::string& path) {
    return std::vector{root + path + "horizontal", root + path + "horizontal",
                       root + path + "vertical"};
  };
  std::vector<double> scales;
  const double size = noise_size({root + "position_sensing/horizontal"});
  if (size > 0 && !plugin_ && (element_["navsat"] || element_.text("@type") == "navsat")) {
    const double latitude = importer_.latitude_deg * radians_per_degree;
    const double flattened = 1 - eccentricity_squared * std::pow(std::sin(latitude), 2);
    const double across = radians_per_degree * semi_major_axis / std::sqrt(flattened);
    if (size < most_degrees)
      scales = {across * std::cos(latitude), across * (1 - eccentricity_squared) / flattened, 1};
    importer_.remark(
        element_,
        fmt::format("the horizontal noise of {}, {:g}, is taken as {}", sensor_->name, size,
                    scales.empty() ? "metres, though Gazebo would add it to degrees"
                                   : "degrees, as in Gazebo"));
  }
  carry_noise("position.", axes("position_sensing/"), scales, false);
  carry_noise("velocity.", axes("velocity_sensing/"), {}, false);
  name_in_ros(topic());
}

}  // namespace hilsense::gazebo

#pragma once

#include "sim/tools/import/gazebo/robot.h"

namespace hilsense::gazebo {

/// One <sensor>, which may become several of ours.
class SdfSensor {
 public:
  using Carry = void (SdfSensor::*)();

  SdfSensor(const Model::Part& part, Robot& robot, Importer& importer)
      : part_(part), element_(part.element), robot_(robot), importer_(importer) {}

  /// Null for a type that is not known.
  static Carry carrier_of(const Element& sensor);
  void carry_over();

 private:
  void add(const std::string& type, const std::string& suffix = "", const Pose& offset = {});
  /// `topic` is as Gazebo or its plugin names it.
  void name_in_ros(const std::string& topic, const Element& camera = {});
  /// The <topic>, or else that of a plugin of Gazebo Classic, which is usually `classic`.
  std::string topic(const std::string& classic = "~/out") const;

  /// `axes` are the paths of the elements that hold a <noise> each, and `scales` their units.
  void carry_noise(const std::string& section, const std::vector<std::string>& axes,
                   const std::vector<double>& scales = {}, bool has_converter = true);
  /// The largest of the deviations and biases.
  double noise_size(const std::vector<std::string>& axes) const;
  void carry_imu();
  void carry_magnetometer();
  void carry_barometer();
  void carry_airspeed();
  void carry_gnss();

  /// If it is there and above zero.
  void carry_number(const std::string& key, const Element& from, const std::string& path);
  void carry_reach(const Element& from, const std::string& near, const std::string& far,
                   double usual_near, double first_azimuth = 0, double fov = 0);
  void carry_lidar();
  void carry_range(const Element& ray, double fov);
  void carry_sonar();
  void carry_cameras();
  void carry_camera(const Element& camera, const std::string& output, const std::string& suffix);

  const Model::Part& part_;
  Element element_;
  Element plugin_;  // of Gazebo Classic, for ROS
  Robot& robot_;
  Importer& importer_;
  ImportedEntry* sensor_ = nullptr;  // the latest
  Pose mount_;
  double rate_hz_ = 0;
};

}  // namespace hilsense::gazebo

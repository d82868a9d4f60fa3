// Other tools' files as the parts of one rate file.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "models/motion/motion.h"
#include "sim/formats/config/node.h"

namespace hilsense {

/// In quotes, unless YAML is sure to take it as it stands.
std::string yaml_text(const std::string& text);

/// One map of the rate file.
struct ImportedEntry {
  std::string name{};
  std::vector<std::pair<std::string, std::string>> settings{};

  /// `key` may have one level above it, as in "gyro.bias". `value` is YAML.
  void set(const std::string& key, const std::string& value) { settings.emplace_back(key, value); }
  void set(const std::string& key, double value);
  void set(const std::string& key, Vec3 value);
  void set_text(const std::string& key, const std::string& text) { set(key, yaml_text(text)); }
  /// One value if they are all equal, and nothing if they are all zero.
  void set_per_axis(const std::string& key, const std::vector<double>& values);
  /// Whichever of `position` and `rpy` is not zero, with `prefix` before it.
  void set_pose(const Pose& pose, const std::string& prefix = "");
  /// Adds to a list, whose items take a line each.
  void append(const std::string& key, const ImportedEntry& item);

  std::string block(std::size_t indent) const;
};

/// What a sensor goes on.
struct SensorHolder {
  std::string platform;  // or none
  bool gives_prefix;     // the sensor's name then begins with the platform's
};

struct Imported {
  ImportedEntry world;
  std::deque<ImportedEntry> variables;
  std::deque<ImportedEntry> platforms;
  std::deque<ImportedEntry> plants;
  std::deque<ImportedEntry> sensors;
  bool has_ros_bridge = false;

  /// What was not carried over, or needs a look. Each is kept once.
  void remark(const std::string& text);
  const std::vector<std::string>& remarks() const { return remarks_; }

  /// Names are changed as little as it takes to be valid and unique.
  ImportedEntry& add_platform(const std::string& name);
  ImportedEntry& add_sensor(const std::string& name, const std::string& type,
                            const SensorHolder& holder);

  /// With the remarks as comments.
  std::string to_yaml(const std::string& source) const;

 private:
  /// Each name in use, with the last number that a namesake of it was given.
  using Taken = std::map<std::string, int>;

  std::string unique(const std::string& prefix, const std::string& name,
                     const std::string& fallback, Taken& taken);

  std::vector<std::string> remarks_;
  std::set<std::string> known_remarks_;
  Taken sensor_names_{{"hilsense", 1}, {"truth", 1}, {"variables", 1}};
  Taken platform_names_ = sensor_names_;
};

void import_kalibr(const Node& document, const SensorHolder& holder, Imported& imported);

}  // namespace hilsense

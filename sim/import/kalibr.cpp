#include <fmt/core.h>

#include "sim/config/foreign_map.h"
#include "sim/import/imported.h"
#include "sim/paths/axes.h"
#include "sim/text/strings.h"

namespace hilsense {
namespace {

/// A 4 x 4 transform.
std::optional<Pose> read_transform(ForeignMap& map, std::string_view key) {
  if (!map.has(key)) return std::nullopt;
  const std::vector<double> m = map.numbers(key, 16);
  const auto rotation =
      rotation_of({{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, 0.01);
  if (!rotation || m[12] != 0 || m[13] != 0 || m[14] != 0 || m[15] != 1)
    throw map.error(key, "this is not a rigid transform by rows");
  return Pose{{m[3], m[7], m[11]}, *rotation};
}

void import_imu(ForeignMap& map, const std::string& name, Imported& imported) {
  ImportedSensor& imu = imported.add(name, "imu");
  imu.set("rate", map.number("update_rate"));
  // Kalibr's densities are continuous-time, as ours are.
  for (const auto& [theirs, ours] :
       {std::pair{"accelerometer_", "accel."}, std::pair{"gyroscope_", "gyro."}}) {
    for (const std::string term : {"noise_density", "random_walk"})
      imu.set(ours + term, map.number(theirs + term));
  }
  if (const auto imu_from_body = read_transform(map, "T_i_b"))
    imu.set_mount(inverse(*imu_from_body));
  if (map.has("time_offset") && map.number("time_offset") != 0) {
    imported.remarks.push_back(map.at("time_offset") +
                               ": not carried over: time_offset; 'clock.offset' can model it");
  }
  if (map.has("model") && map.text("model") != "calibrated")
    imported.remarks.push_back(map.at("model") + ": not carried over: model " + map.text("model"));
}

bool is_imu(const Node& node) {
  return node.find("accelerometer_noise_density") != nullptr ||
         node.find("gyroscope_noise_density") != nullptr;
}

void note_unread(const ForeignMap& map, Imported& imported) {
  for (const Node* node : map.unread())
    imported.remarks.push_back(node->location.text() + ": not carried over: " + node->key);
}

}  // namespace

Imported import_kalibr(const Node& document) {
  Imported imported;
  ForeignMap root(document);
  if (is_imu(document)) import_imu(root, "imu", imported);
  for (const Node& entry : document.children) {
    if (!is_imu(entry)) continue;
    ForeignMap map(root.node(entry.key));
    import_imu(map, entry.key, imported);
    note_unread(map, imported);
  }
  if (imported.sensors.empty()) {
    throw InputError(
        document.location.text() +
        ": this is neither an SDF model nor a Kalibr file with 'gyroscope_noise_density'");
  }
  note_unread(root, imported);
  return imported;
}

}  // namespace hilsense

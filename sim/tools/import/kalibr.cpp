// Calibrations as Kalibr writes them, and the sensor.yaml of EuRoC and other ASL datasets.
#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/formats/config/foreign_map.h"
#include "sim/formats/paths/axes.h"
#include "sim/tools/import/imported.h"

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

void import_imu(ForeignMap& map, const std::string& name, const SensorHolder& holder,
                Imported& imported) {
  ImportedEntry& imu = imported.add_sensor(name, "imu", holder);
  imu.set("rate", map.number(map.has("rate_hz") ? "rate_hz" : "update_rate"));
  // Kalibr's densities are continuous-time, as ours are.
  for (const auto& [theirs, ours] :
       {std::pair{"accelerometer_", "accel."}, std::pair{"gyroscope_", "gyro."}}) {
    for (const std::string term : {"noise_density", "random_walk"})
      imu.set(ours + term, map.number(theirs + term));
  }
  if (const auto imu_from_body = read_transform(map, "T_i_b"))
    imu.set_pose(inverse(*imu_from_body), "mount.");
  if (const auto body_from_imu = read_transform(map, "T_BS"))
    imu.set_pose(*body_from_imu, "mount.");
  if (map.has("time_offset") && map.number("time_offset") != 0) {
    imported.remark(map.at("time_offset") +
                    ": not carried over: time_offset; 'clock.offset' can model it");
  }
  if (map.has("model") && map.text("model") != "calibrated")
    imported.remark(map.at("model") + ": not carried over: model " + map.text("model"));
}

/// The camera's optical frame in the IMU's, or in that of the chain's first camera.
Pose read_optical_frame(ForeignMap& map, const Pose& previous) {
  const auto from_previous = read_transform(map, "T_cn_cnm1");
  if (const auto camera_from_imu = read_transform(map, "T_cam_imu"))
    return inverse(*camera_from_imu);
  for (const char* key : {"T_imu_cam", "T_BS"}) {
    if (const auto body_from_camera_frame = read_transform(map, key))
      return *body_from_camera_frame;
  }
  return from_previous ? previous * inverse(*from_previous) : previous;
}

void import_lens(ForeignMap& map, bool is_double_sphere, ImportedEntry& camera,
                 Imported& imported) {
  const auto set_all = [&](std::string_view keys, std::string_view source) {
    const std::vector<std::string_view> names = words_of(keys);
    const std::vector<double> values = map.numbers(source, names.size());
    for (std::size_t i = 0; i < names.size(); ++i) camera.set(std::string(names[i]), values[i]);
  };
  set_all("width height", "resolution");
  const std::string model =
      map.has("distortion_model") ? lower_case(map.text("distortion_model")) : "none";
  const char* coefficients =
      map.has("distortion_coefficients") ? "distortion_coefficients" : "distortion_coeffs";
  const bool is_radtan = model == "radtan" || model == "radial-tangential";
  set_all(
      is_double_sphere
          ? "distortion.xi distortion.alpha intrinsics.fx intrinsics.fy intrinsics.cx intrinsics.cy"
          : "intrinsics.fx intrinsics.fy intrinsics.cx intrinsics.cy",
      "intrinsics");
  if (is_double_sphere) camera.set("lens", "double_sphere");
  if (model == "none") {
    if (map.has(coefficients)) map.mark_read(map.node(coefficients));
  } else if (!is_double_sphere && (is_radtan || model == "equidistant" || model == "equi")) {
    camera.set("lens", is_radtan ? "radtan" : "equidistant");
    set_all(is_radtan ? "distortion.k1 distortion.k2 distortion.p1 distortion.p2"
                      : "distortion.k1 distortion.k2 distortion.k3 distortion.k4",
            coefficients);
  } else {
    imported.remark(map.at("distortion_model") + ": not carried over: distortion_model " + model);
  }
}

void import_camera(ForeignMap& map, const std::string& name, Pose& optical_frame,
                   const SensorHolder& holder, Imported& imported) {
  constexpr double rate_hz = 30;
  optical_frame = read_optical_frame(map, optical_frame);
  const std::string model =
      map.has("camera_model") ? lower_case(map.text("camera_model")) : "pinhole";
  if (model != "pinhole" && model != "ds") {
    imported.remark(fmt::format("{}: not carried over: {}, whose model is {}",
                                map.at("camera_model"), name, map.text("camera_model")));
    return;
  }
  ImportedEntry& camera = imported.add_sensor(name, "camera", holder);
  camera.set("rate", map.has("rate_hz") ? map.number("rate_hz") : rate_hz);
  if (!map.has("rate_hz"))
    imported.remark(
        fmt::format("{}: Kalibr gives no rate, so {} has {} Hz", map.at(""), name, rate_hz));
  camera.set_pose(optical_frame * Pose{{}, body_from_camera.inverse()}, "mount.");
  import_lens(map, model == "ds", camera, imported);
  // Kalibr's shift is the IMU's time minus the camera's.
  if (map.has("timeshift_cam_imu"))
    camera.set_per_axis("clock.offset", {-map.number("timeshift_cam_imu")});
}

bool is_imu(const Node& node) {
  return node.find("accelerometer_noise_density") != nullptr ||
         node.find("gyroscope_noise_density") != nullptr;
}

/// A dataset names each sensor by the folder of its sensor.yaml, such as cam0.
std::string own_name(const Node& document, const std::string& fallback) {
  const std::filesystem::path path =
      std::filesystem::absolute(document.location.source_name()).lexically_normal();
  const bool is_in_dataset =
      path.filename() == "sensor.yaml" && document.find("sensor_type") != nullptr;
  return is_in_dataset ? path.parent_path().filename().string() : fallback;
}

void note_unread(const ForeignMap& map, Imported& imported) {
  for (const Node* node : map.unread())
    imported.remark(node->location.text() + ": not carried over: " + node->key);
}

}  // namespace

void import_kalibr(const Node& document, const SensorHolder& holder, Imported& imported) {
  const std::size_t earlier = imported.sensors.size();
  ForeignMap root(document);
  Pose optical_frame{{}, body_from_camera};
  if (is_imu(document)) import_imu(root, own_name(document, "imu"), holder, imported);
  if (root.has("intrinsics"))
    import_camera(root, own_name(document, "camera"), optical_frame, holder, imported);
  for (const char* label : {"sensor_type", "comment"}) {
    if (root.has(label)) root.mark_read(root.node(label));
  }
  for (const Node& entry : document.children) {
    if (!is_imu(entry) && entry.find("intrinsics") == nullptr) continue;
    root.mark_read(entry);
    ForeignMap map(entry);
    if (is_imu(entry)) {
      import_imu(map, entry.key, holder, imported);
    } else {
      import_camera(map, entry.key, optical_frame, holder, imported);
    }
    note_unread(map, imported);
  }
  if (imported.sensors.size() == earlier) {
    throw InputError(document.location.text() +
                     ": this is neither an SDF model nor a Kalibr file or a sensor.yaml with an "
                     "IMU, or with a pinhole or double sphere camera");
  }
  note_unread(root, imported);
}

}  // namespace hilsense

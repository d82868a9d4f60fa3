#include "models/camera.h"

#include <hilsense/v1/camera.pb.h>

#include "sim/plan/sensors/frame_format.h"
#include "sim/plan/sensors/ray_settings.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {
namespace {

constexpr std::array<const char*, 3> lens_names{"pinhole", "radtan", "equidistant"};
constexpr std::array<std::uint32_t, 4> pixel_bytes{3, 1, 4, 1};  // by output

void read_intrinsics(Section& sensor, const CellLayout& layout, Lens& lens) {
  const bool is_fisheye = lens.kind == Lens::Kind::equidistant;
  const double fov = sensor.number({"fov",
                                    "Full horizontal field of view, before distortion",
                                    "rad",
                                    {1e-4, is_fisheye ? two_pi : 3.1}},
                                   pi / 2);
  lens.fx = lens.fy = layout.columns / 2.0 / (is_fisheye ? fov / 2 : std::tan(fov / 2));
  lens.cx = (layout.columns - 1) / 2.0;
  lens.cy = (layout.rows - 1) / 2.0;
  Section intrinsics =
      sensor.child({"intrinsics", "Camera intrinsics in pixels, as an alternative to `fov`"});
  if (!sensor.prefers("intrinsics", "fov") && !sensor.documenting()) return intrinsics.abandon();
  lens.fx = intrinsics.required_number({"fx", "Focal length in x", "", {1e-3, 1e9}});
  lens.fy =
      intrinsics
          .optional_number({"fy", "Focal length in y; if absent, equal to `fx`", "", {1e-3, 1e9}})
          .value_or(lens.fx);
  lens.cx = intrinsics
                .optional_number(
                    {"cx", "Principal point's x; if absent, the image centre", "", {-1e6, 1e6}})
                .value_or(lens.cx);
  lens.cy = intrinsics
                .optional_number(
                    {"cy", "Principal point's y; if absent, the image centre", "", {-1e6, 1e6}})
                .value_or(lens.cy);
}

Lens read_lens(Section& sensor, const CellLayout& layout) {
  Lens lens;
  lens.kind = static_cast<Lens::Kind>(*sensor.choice(
      {"lens", "The lens model, as Kalibr defines it"}, {lens_names.begin(), lens_names.end()}, 0));
  read_intrinsics(sensor, layout, lens);
  Section distortion = sensor.child({"distortion", "Distortion coefficients of the lens"});
  sensor.only_with("distortion", lens.kind != Lens::Kind::pinhole,
                   "'lens: radtan' or 'lens: equidistant'");
  const auto term = [&](const char* key, const char* help) {
    return distortion.number({key, help, "", {-1e3, 1e3}}, 0);
  };
  const std::array k{term("k1", "Radial coefficient"), term("k2", "Radial coefficient"),
                     term("k3", "Radial coefficient"),
                     term("k4", "Radial coefficient; `equidistant` only")};
  const std::array p{term("p1", "Tangential coefficient; `radtan` only"),
                     term("p2", "Tangential coefficient; `radtan` only")};
  const bool is_fisheye = lens.kind == Lens::Kind::equidistant;
  distortion.only_with("k4", is_fisheye, "'lens: equidistant'");
  for (const char* key : {"p1", "p2"}) distortion.only_with(key, !is_fisheye, "'lens: radtan'");
  lens.distortion = is_fisheye ? std::array{k[0], k[1], k[2], k[3], 0.0}
                               : std::array{k[0], k[1], p[0], p[1], k[2]};
  return lens;
}

/// Undistorting takes many steps, so it is done once for each pixel.
void tabulate_lens(Section& sensor, Camera& camera, TableBuilder& tables) {
  constexpr std::uint64_t most_pixels = 100'000'000;
  if (camera.lens.kind == Lens::Kind::pinhole) return;
  if (camera.layout.records() > most_pixels)
    return sensor.error("lens", "a lens that distorts may have 100 million pixels at most");
  std::vector<Float3> directions;
  directions.reserve(camera.layout.records());
  for (std::uint32_t row = 0; row < camera.layout.rows; ++row) {
    for (std::uint32_t column = 0; column < camera.layout.columns; ++column)
      directions.push_back(narrowed(camera.lens.direction(column, row)));
  }
  const auto blind =
      std::ranges::count_if(directions, [](Float3 direction) { return norm(direction) == 0; });
  if (blind > 0)
    sensor.warn("lens",
                "no ray reaches " + std::to_string(blind) + " of its pixels, which stay empty");
  camera.directions = tables.add(directions);
}

void read_response(Section& sensor, Camera& camera, World& world) {
  const bool sees_light =
      camera.output == Camera::Output::rgb || camera.output == Camera::Output::mono;
  if (sees_light) camera.daylight = world.daylight();
  camera.exposure =
      read_float(sensor,
                 {"exposure",
                  "Relative exposure; at 1, a white surface that faces the sun reaches full scale",
                  "",
                  {0, 1e6, true}},
                 1);
  camera.full_well = read_optional_float(
      sensor, {"full_well",
               "Full-well capacity in electrons; setting it turns on shot noise",
               "",
               {1, 1e9}});
  camera.read_deviation = read_float(
      sensor, {"read_noise", "Standard deviation of the read noise, in electrons", "", {0, 1e6}},
      0);
  camera.depth_deviation = read_float(
      sensor, {"depth_noise", "Standard deviation of the depth: the constant term", "m", {0, 1e3}},
      0);
  camera.depth_deviation_at_1_m =
      read_float(sensor,
                 {"depth_noise_at_1m",
                  "Standard deviation of the depth: the term that grows with depth squared, at 1 m",
                  "m",
                  {0, 1e3}},
                 0);
  for (const char* key : {"exposure", "full_well"})
    sensor.only_with(key, sees_light, "'output: rgb' or 'output: mono'");
  sensor.only_with("read_noise", sensor.has("full_well"), "'full_well'");
  for (const char* key : {"depth_noise", "depth_noise_at_1m"})
    sensor.only_with(key, camera.output == Camera::Output::depth, "'output: depth'");
}

/// Depth in metres, or else the brightness of each colour from 0 to 255.
Reading pixel_reading(const Camera& camera) {
  if (camera.output == Camera::Output::depth) return {"depth", "m"};
  return {"brightness", "", {Access::Form::bytes, camera.layout.record_bytes}};
}

}  // namespace

template <>
Camera read_model<Camera>(Section& sensor, const Setup& setup) {
  constexpr Range sizes{1, 65535};
  Camera camera;
  camera.scene = setup.world.scene();
  camera.output = static_cast<Camera::Output>(
      *sensor.choice({"output", "The kind of image"}, {"rgb", "mono", "depth", "labels"}, 0));
  CellLayout& layout = camera.layout;
  layout.columns = static_cast<std::uint32_t>(
      sensor.whole_number({"width", "Image width in pixels", "", sizes}, 640));
  layout.rows = static_cast<std::uint32_t>(
      sensor.whole_number({"height", "Image height in pixels", "", sizes}, 480));
  layout.record_bytes = pixel_bytes.at(static_cast<std::size_t>(camera.output));
  camera.lens = read_lens(sensor, layout);
  layout.shape_tiles(1 / camera.lens.fy, 1 / camera.lens.fx);
  tabulate_lens(sensor, camera, setup.tables);
  layout.span_ns = sensor.duration_ns({"readout",
                                       "Readout time of a rolling shutter, from the first row to "
                                       "the last; at most one frame period",
                                       "s",
                                       {0, 1 / setup.rate_hz}},
                                      0);
  camera.row_s = static_cast<float>(seconds(layout.span_ns) / std::max(layout.rows - 1, 1U));
  read_reach(sensor, camera, 10'000);
  setup.figures.left_camera =
      sensor.text({"left", "On the right camera of a stereo pair, the name of the left one"})
          .value_or("");
  read_response(sensor, camera, setup.world);
  if (camera.output != Camera::Output::labels) setup.readings = {pixel_reading(camera)};
  return camera;
}

template <>
FrameFormat format_of(const Camera& camera, Tables /*tables*/) {
  const Lens& lens = camera.lens;
  const bool is_depth = camera.output == Camera::Output::depth;
  v1::Image image;
  image.set_width(camera.layout.columns);
  image.set_height(camera.layout.rows);
  image.set_encoding(is_depth ? "32FC1" : camera.output == Camera::Output::rgb ? "rgb8" : "mono8");
  image.set_fx(lens.fx);
  image.set_fy(lens.fy);
  image.set_cx(lens.cx);
  image.set_cy(lens.cy);
  image.set_lens(lens_names.at(static_cast<std::size_t>(lens.kind)));
  if (lens.kind != Lens::Kind::pinhole) {
    image.mutable_distortion()->Add(
        lens.distortion.begin(),
        lens.distortion.end() - (lens.kind == Lens::Kind::equidistant ? 1 : 0));
  }
  image.set_readout(seconds(camera.layout.span_ns));
  return {
      {{"data", is_depth ? "m" : "", ArrayLayout::Number::byte, 1, 0, camera.layout.record_bytes}},
      image.SerializeAsString()};
}

}  // namespace hilsense

#include <numeric>

#include <hilsense/v1/camera.pb.h>

#include "models/sampled_camera.h"
#include "sim/plan/sensors/frame_format.h"
#include "sim/plan/sensors/lens_settings.h"
#include "sim/plan/sensors/ray_settings.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {
namespace {

constexpr std::array<std::uint32_t, 6> pixel_bytes{3, 1, 4, 1, 1, 2};  // by output
constexpr std::string_view colour_letters = "rgb";
constexpr const char* outputs_of_light = "'output: rgb', 'mono', 'bayer' or 'yuyv'";

void read_pixels(Section& sensor, Camera& camera) {
  constexpr Range sizes{1, 65535};
  camera.output = static_cast<Camera::Output>(*sensor.choice(
      {"output", "The kind of image"}, {"rgb", "mono", "depth", "labels", "bayer", "yuyv"}, 0));
  const std::vector<std::string> mosaics{"rggb", "bggr", "gbrg", "grbg"};
  const std::string& mosaic = mosaics[*sensor.choice(
      {"mosaic", "The colours of the first two pixels of a Bayer image's first two rows"}, mosaics,
      0)];
  sensor.only_with("mosaic", camera.output == Camera::Output::bayer, "'output: bayer'");
  std::ranges::transform(mosaic, camera.mosaic.begin(),
                         [](char letter) { return colour_letters.find(letter); });
  CellLayout& layout = camera.layout;
  layout.columns = static_cast<std::uint32_t>(
      sensor.whole_number({"width", "Image width in pixels", "", sizes}, 640));
  layout.rows = static_cast<std::uint32_t>(
      sensor.whole_number({"height", "Image height in pixels", "", sizes}, 480));
  layout.record_bytes = pixel_bytes.at(static_cast<std::size_t>(camera.output));
  if (camera.output == Camera::Output::yuyv && layout.columns % 2 != 0)
    sensor.error("width", "it must be even for 'output: yuyv', whose pixels come in pairs");
}

/// A Latin hypercube, so that the mean is the pixel's centre and the shutter's middle. Four make
/// the usual rotated grid.
std::vector<SampledCamera::Subsample> subsamples_of(std::uint32_t count) {
  const auto ranks = [&](double step) {
    std::vector<std::uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t i) { return part_turn(0.4 + i * step); });
    std::vector<float> rank(count);
    for (std::uint32_t i = 0; i < count; ++i) rank[order[i]] = static_cast<float>(i);
    return rank;
  };
  const std::vector<float> down = ranks(std::numbers::phi);
  const std::vector<float> parts = ranks(std::numbers::sqrt2);
  const auto offset = [&](float rank) { return (rank + 0.5F) / static_cast<float>(count) - 0.5F; };
  std::vector<SampledCamera::Subsample> samples(count);
  for (std::uint32_t i = 0; i < count; ++i)
    samples[i] = {offset(static_cast<float>(i)), offset(down[i]), parts[i]};
  return samples;
}

void read_sampling(Section& sensor, SampledCamera& camera, const Setup& setup) {
  constexpr std::uint64_t most_rays = 10'000'000'000;
  CellLayout& layout = camera.layout;
  const Range in_period{0, 1 / setup.rate_hz};
  camera.readout_ns = sensor.duration_ns({"readout",
                                          "Readout time of a rolling shutter, from the first row "
                                          "to the last; at most one frame period",
                                          "s", in_period},
                                         0);
  camera.shutter_ns = sensor.duration_ns(
      {"shutter", "Exposure time of each row, which blurs motion; at most one frame period", "s",
       in_period},
      0);
  camera.row_s = static_cast<float>(seconds(camera.readout_ns) / std::max(layout.rows - 1, 1U));
  camera.shutter_s = static_cast<float>(seconds(camera.shutter_ns));
  layout.span_ns = camera.readout_ns + camera.shutter_ns;
  layout.rays_per_cell = static_cast<std::uint32_t>(sensor.whole_number(
      {"samples", "Rays for each pixel, spread over its area and over `shutter`", "", {1, 4096}},
      1));
  if (layout.rays() > most_rays)
    sensor.error("samples", "a frame may have 10 billion rays at most");
  if (camera.shutter_ns > 0 && layout.rays_per_cell == 1)
    sensor.warn("shutter", "one ray a pixel shows no blur; raise 'samples'");
  camera.subsamples = setup.tables.add(subsamples_of(layout.rays_per_cell));
  camera.lighting = static_cast<Lighting::Kind>(*sensor.choice(
      {"lighting",
       "`shadows` adds shadows, gloss and lamps; `bounce` also adds sky light and one bounce"},
      {"flat", "shadows", "bounce"}, 0));
  if (camera.lighting != Lighting::Kind::flat) camera.scene.lamps = setup.world.lamps();
  for (const char* key : {"shutter", "samples", "lighting"})
    sensor.only_with(key, camera.sees_light(), outputs_of_light);
}

AutoExposure read_auto_exposure(Section section) {
  constexpr Range exposures{0, 1e6, true};
  const AutoExposure own{
      read_float(section,
                 {"target", "The mean brightness to reach, where 1 is full scale", "", {1e-3, 1}},
                 0.18),
      read_float(section, {"time_constant", "How slowly it follows the light", "s", {0, 1e3}}, 0.2),
      read_float(section, {"min", "The least exposure", "", exposures}, 0.01),
      read_float(section, {"max", "The greatest exposure", "", exposures}, 100)};
  if (own.least > own.most) section.error("min", "it must not be above 'max'");
  return section.given() ? own : AutoExposure{};
}

float read_falloff(Section& sensor, const Camera& camera) {
  const double lost =
      sensor.number({"vignetting",
                     "The fraction of the light that is lost in the farthest corner",
                     "",
                     {0, 0.999}},
                    0);
  const double x = std::max(camera.lens.cx, camera.layout.columns - 1 - camera.lens.cx);
  const double y = std::max(camera.lens.cy, camera.layout.rows - 1 - camera.lens.cy);
  return static_cast<float>((1 / std::sqrt(1 - lost) - 1) / std::max(x * x + y * y, 0.25));
}

Camera::Stereo read_stereo(Section section, const Lens& lens) {
  const double baseline =
      section.optional_number({"baseline", "Distance between its two cameras", "m", {0, 1e3, true}})
          .value_or(0);
  if (section.given()) section.require("baseline");
  return {
      static_cast<float>(baseline * lens.fx),
      read_float(
          section,
          {"disparity_noise", "Standard deviation of the disparity, in pixels", "", {0, 1e3}}, 0),
      read_float(section,
                 {"disparity_step", "Resolution of the disparity, in pixels", "", {0, 1e3}}, 0)};
}

void read_response(Section& sensor, SampledCamera& camera, World& world) {
  if (camera.sees_light()) camera.daylight = world.daylight();
  camera.exposure = read_float(
      sensor,
      {"exposure",
       "Relative exposure; at 1, a white surface that faces the default sun reaches full scale",
       "",
       {0, 1e6, true}},
      1);
  camera.auto_exposure = read_auto_exposure(sensor.child(
      {"auto_exposure", "Sets the exposure from the scene's brightness; `{}` turns it on"}));
  if (sensor.prefers("auto_exposure", "exposure")) {
    camera.exposure = 1;
  } else {
    camera.auto_exposure = {};
  }
  camera.falloff = read_falloff(sensor, camera);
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
  camera.stereo = read_stereo(
      sensor.child({"stereo", "Makes the depth that of a stereo camera, from a noisy disparity"}),
      camera.lens);
  for (const char* key : {"exposure", "auto_exposure", "vignetting", "full_well"})
    sensor.only_with(key, camera.sees_light(), outputs_of_light);
  sensor.only_with("read_noise", sensor.has("full_well"), "'full_well'");
  for (const char* key : {"depth_noise", "depth_noise_at_1m", "stereo"})
    sensor.only_with(key, camera.output == Camera::Output::depth, "'output: depth'");
}

/// Depth in metres, or else the brightness of each colour, or the luma, from 0 to 255.
Reading pixel_reading(const Camera& camera) {
  if (camera.output == Camera::Output::depth) return {"depth", "m"};
  return {"brightness", "", {Access::Form::bytes, camera.output == Camera::Output::rgb ? 3U : 1U}};
}

std::string encoding_of(const Camera& camera) {
  constexpr std::array names{"rgb8", "mono8", "32FC1", "mono8", "bayer_", "yuv422_yuy2"};
  std::string name = names.at(static_cast<std::size_t>(camera.output));
  if (camera.output != Camera::Output::bayer) return name;
  for (const std::uint8_t colour : camera.mosaic) name += colour_letters[colour];
  return name + "8";
}

}  // namespace

template <>
SampledCamera read_model<SampledCamera>(Section& sensor, const Setup& setup) {
  SampledCamera camera;
  camera.scene = setup.world.scene();
  for (const Material& own : setup.tables.tables()[camera.scene.materials])
    camera.scene.has_detail |= own.has_vertex_normals || own.has_vertex_colours;
  read_pixels(sensor, camera);
  read_lens(sensor, camera, setup.tables);
  read_sampling(sensor, camera, setup);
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
  image.set_encoding(encoding_of(camera));
  image.set_fx(lens.fx);
  image.set_fy(lens.fy);
  image.set_cx(lens.cx);
  image.set_cy(lens.cy);
  image.set_lens(lens_names.at(static_cast<std::size_t>(lens.kind)));
  constexpr std::array coefficients{0, 5, 4, 2};  // by the kind of lens
  image.mutable_distortion()->Add(
      lens.distortion.begin(),
      lens.distortion.begin() + coefficients.at(static_cast<std::size_t>(lens.kind)));
  image.set_readout(seconds(camera.readout_ns));
  image.set_shutter(seconds(camera.shutter_ns));
  return {
      {{"data", is_depth ? "m" : "", ArrayLayout::Number::byte, 1, 0, camera.layout.record_bytes}},
      image.SerializeAsString()};
}

template <>
FrameFormat format_of(const SampledCamera& camera, Tables tables) {
  return format_of<Camera>(camera, tables);
}

}  // namespace hilsense

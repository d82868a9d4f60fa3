// A camera that looks along its mount's forward axis, with x right and y down in the image. Each
// pixel is one ray through its centre, and each row is posed at its own time. For colour and grey:
//
//   electrons = full_well exposure light / (1 + falloff r^2)^2
//   value     = 255 srgb(electrons / full_well)
//
// The electrons have a variance of electrons + read_noise^2, and r is the distance from the
// principal point. Depth is along the optical axis, with a deviation of constant + quadratic
// depth^2. A stereo camera's is focal length x baseline / disparity, with the noise and the steps
// of that disparity. SampledCamera adds what takes more rays.
#pragma once

#include "models/rays/contract.h"
#include "models/rays/lens.h"
#include "models/rays/shading.h"

namespace hilsense {

struct Camera {
  static constexpr std::string_view type = "camera";
  static constexpr std::string_view message = "Image";
  static constexpr bool mounted = true;

  enum class Output { rgb, mono, depth, labels, bayer, yuyv };

  struct Stereo {
    float disparity_at_1_m = 0;  // zero: not a stereo camera
    float deviation = 0;
    float step = 0;
  };

  /// Light, or else the depth or the label in x.
  using Gathered = Float3;

  CellLayout layout;
  Scene scene;
  Output output = Output::rgb;
  std::array<std::uint8_t, 4> mosaic{};  // the colours of the first two pixels of two rows
  Lens lens;
  Table<Float3> directions;  // of each pixel, where the lens distorts; zero outside its view
  float pixel_angle = 0;     // at the principal point
  std::int64_t readout_ns = 0;
  std::int64_t shutter_ns = 0;
  float row_s = 0;
  float min_range = 0;
  float max_range = 0;
  Daylight daylight;
  float exposure = 1;
  float falloff = 0;
  float full_well = 0;  // zero: no noise
  float read_deviation = 0;
  float depth_deviation = 0;
  float depth_deviation_at_1_m = 0;
  Stereo stereo;

  HILSENSE_HD bool sees_light() const {
    return output != Output::depth && output != Output::labels;
  }

  HILSENSE_HD Aim aim(const Cell& cell, std::uint32_t /*ray*/) const {
    const Float3 direction = directions.size > 0 ? cell.tables[directions][pixel_of(cell)]
                                                 : lens.pinhole_direction(cell.column, cell.row);
    if (dot(direction, direction) == 0) return {};
    return {{{}, direction, min_range, max_range}, static_cast<float>(cell.row) * row_s};
  }

  HILSENSE_HD void gather(Gathered& seen, std::uint32_t /*ray*/, const Aim& aim,
                          const SurfaceHit& hit, const Cell& cell) const {
    if (output == Output::depth) {
      seen.x = hit.exists() ? hit.distance * aim.ray.direction.x : no_return;
      if (hit.distance < min_range) seen.x = too_close;
    } else if (output == Output::labels) {
      seen.x = hit.exists() ? static_cast<float>(hit.material->label) : 0;
    } else if (hit.exists()) {
      const Look look = Look::of(hit, spread_of(aim) * hit.distance, cell.tables);
      seen = daylight.through_fog(daylight.flat(look), hit.distance);
    } else if (aim.ray.is_live()) {
      seen = daylight.background();
    }
  }

  HILSENSE_HD void finish(const Gathered& seen, const Cell& cell, std::byte* records) const {
    constexpr Channel channel = Channel::named("pixel");
    const bool is_noisy =
        full_well > 0 || depth_deviation > 0 || depth_deviation_at_1_m > 0 || stereo.deviation > 0;
    const std::array<float, 4> normals =
        is_noisy ? normals_from(cell.words(channel, layout)) : std::array<float, 4>{};
    std::byte* pixel = records + pixel_of(cell) * layout.record_bytes;
    if (output == Output::depth) {
      *reinterpret_cast<float*>(pixel) = measured_depth(seen.x, normals);
    } else if (output == Output::labels) {
      *pixel = byte_of(seen.x);
    } else {
      develop(gain_at(cell) * seen, normals, cell, pixel);
    }
  }

 protected:
  HILSENSE_HD std::int64_t pixel_of(const Cell& cell) const {
    return std::int64_t{cell.row} * layout.columns + cell.column;
  }

  /// A pixel's width at 1 m. Toward the edges, those of all but a fisheye narrow.
  HILSENSE_HD float spread_of(const Aim& aim) const {
    return lens.is_fisheye() ? pixel_angle : pixel_angle * aim.ray.direction.x;
  }

 private:
  HILSENSE_HD static std::byte byte_of(float value) {
    return static_cast<std::byte>(static_cast<int>(rintf(value)));
  }

  HILSENSE_HD float measured_depth(float depth, const std::array<float, 4>& normals) const {
    if (fabsf(depth) == no_return) return depth;
    depth += (depth_deviation + depth_deviation_at_1_m * depth * depth) * normals[0];
    if (stereo.disparity_at_1_m == 0) return depth;
    float disparity = stereo.disparity_at_1_m / depth + stereo.deviation * normals[1];
    if (stereo.step > 0) disparity = stereo.step * rintf(disparity / stereo.step);
    return disparity > 0 ? stereo.disparity_at_1_m / disparity : no_return;
  }

  HILSENSE_HD float gain_at(const Cell& cell) const {
    if (falloff == 0) return exposure;
    const auto x = static_cast<float>(cell.column - lens.cx);
    const auto y = static_cast<float>(cell.row - lens.cy);
    const float dimming = 1 + falloff * (x * x + y * y);
    return exposure / (dimming * dimming);
  }

  /// In sRGB, from 0 to 1.
  HILSENSE_HD float sensed(float light, float normal) const {
    if (full_well > 0)
      light += sqrtf(light * full_well + read_deviation * read_deviation) / full_well * normal;
    return srgb_from_linear(fminf(fmaxf(light, 0), 1));
  }

  HILSENSE_HD void develop(Float3 light, const std::array<float, 4>& normals, const Cell& cell,
                           std::byte* pixel) const {
    if (output == Output::mono) light.x = luminance_of(light);
    if (output == Output::bayer) light.x = light[mosaic[cell.row % 2 * 2 + cell.column % 2]];
    const float first = sensed(light.x, normals[0]);
    pixel[0] = byte_of(255 * first);
    if (layout.record_bytes == 1) return;
    const Float3 srgb{first, sensed(light.y, normals[1]), sensed(light.z, normals[2])};
    if (output == Output::rgb) {
      pixel[1] = byte_of(255 * srgb.y);
      pixel[2] = byte_of(255 * srgb.z);
      return;
    }
    // ITU-R BT.601.
    const float luma = dot(srgb, {0.299F, 0.587F, 0.114F});
    const float chroma = cell.column % 2 == 0 ? (srgb.z - luma) / 1.772F : (srgb.x - luma) / 1.402F;
    pixel[0] = byte_of(16 + 219 * luma);
    pixel[1] = byte_of(128 + 224 * chroma);
  }
};

}  // namespace hilsense

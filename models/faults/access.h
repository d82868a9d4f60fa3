// How a fault reads and writes one quantity in a sample, without knowing the sensor.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "models/core/counts.h"
#include "models/core/tables.h"
#include "models/earth/geodesy.h"
#include "models/satellites/channel.h"

namespace hilsense {

/// One sample of one instance, or one record of a ray model's frame.
struct SamplePlace {
  std::byte* frame = nullptr;
  std::uint32_t cell = 0;
  std::uint32_t instance = 0;  // within the frame
  std::int64_t sample = 0;
};

/// A quantity has up to three axes. Where there is none, such as for a ray without a return, it is
/// not finite, and faults leave it alone.
struct Access {
  enum class Form : std::uint8_t {
    floats,  // above `zero`
    doubles,
    counts,
    bytes,
    steps,     // 16 bits that count in `step`, with zero for none
    distance,  // of a point, which moves along its line of sight
    rate,      // of a counter that has `step` counts to the unit
    position,  // of a GNSS fix, in the world frame
    velocity   // likewise, so that the two stay consistent far from the origin
  };

  Form form = Form::floats;
  std::uint32_t axes = 1;
  std::uint32_t offset = 0;  // of the first cell's, in a frame
  std::uint32_t stride = 0;  // from one cell to the next
  double zero = 0;
  double step = 1;
  Table<Earth> earth{};
  SatelliteArrays satellites = SatelliteArrays::none;

  template <class Number>
  HILSENSE_HD Number* numbers(const SamplePlace& place) const {
    return reinterpret_cast<Number*>(place.frame + offset + std::size_t{place.cell} * stride);
  }

  /// Of the forms up to `distance`.
  HILSENSE_HD Vec3 get(const SamplePlace& place) const {
    switch (form) {
      case Form::floats:
        return load<float>(place) - Vec3{zero, 0, 0};
      case Form::counts:
        return load<std::int64_t>(place);
      case Form::bytes:
        return load<std::uint8_t>(place);
      case Form::steps: {
        const std::uint16_t steps = *numbers<std::uint16_t>(place);
        return {steps == 0 ? HUGE_VAL : steps * step, 0, 0};
      }
      case Form::distance:
        return {norm(widened(*numbers<Float3>(place))), 0, 0};
      default:
        return load<double>(place);
    }
  }

  HILSENSE_HD void set(const SamplePlace& place, Vec3 value) const {
    switch (form) {
      case Form::floats:
        return store<float>(place, {zero == 0 ? value.x : zero + value.x, value.y, value.z});
      case Form::counts:
        return store<std::int64_t>(place, value);
      case Form::bytes:
        return store<std::uint8_t>(place, value);
      case Form::steps:
        return store<std::uint16_t>(place, {value.x / step, 0, 0});
      case Form::distance: {
        Float3& point = *numbers<Float3>(place);
        point = narrowed(std::fmax(value.x, 1e-6) * unit(widened(point)));
        return;
      }
      default:
        return store<double>(place, value);
    }
  }

 private:
  template <class Number>
  HILSENSE_HD Vec3 load(const SamplePlace& place) const {
    const Number* from = numbers<Number>(place);
    const auto axis = [&](std::uint32_t i) { return i < axes ? static_cast<double>(from[i]) : 0; };
    return {static_cast<double>(from[0]), axis(1), axis(2)};
  }

  template <class Number>
  HILSENSE_HD void store(const SamplePlace& place, Vec3 value) const {
    Number* to = numbers<Number>(place);
    to[0] = stored_as<Number>(value.x);
    if (axes > 1) to[1] = stored_as<Number>(value.y);
    if (axes > 2) to[2] = stored_as<Number>(value.z);
  }
};

}  // namespace hilsense

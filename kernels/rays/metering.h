#pragma once

#include "kernels/rays/ray_frame.h"
#include "models/rays/texture.h"

namespace hilsense {

/// A camera's light meter. It traces some of a frame's tiles ahead of the rest, so that no frame
/// waits for the whole of the one before.
struct Metering {
  const RayFrame& frame;

  /// The tile of the frame that stands for the `spot`-th of equal runs of them.
  HILSENSE_HD std::uint32_t tile(std::uint32_t spot) const {
    const std::uint64_t within = spot * 0x9e37U % 0x10000;  // or they could lie in one column
    return static_cast<std::uint32_t>(((std::uint64_t{spot} << 16) + within) * frame.tiles() /
                                          frame.work().metered_tiles() >>
                                      16);
  }

  /// All lanes call it together.
  template <class IsInside>
  HILSENSE_HD void note(std::uint32_t spot, lanes::Each<Float3> light, IsInside is_inside) const {
    lanes::for_each([&](int i) {
      light[i] = {luminance_of(light[i]), is_inside(i) ? 1.0F : 0, 0};
    });
    lanes::add_up(light, lanes::count);
    lanes::for_each([&](int i) {
      if (i == 0) readings()[spot] = {light[i].x, light[i].y};
    });
  }

  /// On one thread, for each of a camera's frames in order.
  HILSENSE_HD void expose() const {
    MeterReading all;
    for (std::uint32_t spot = 0; spot < frame.work().metered_tiles(); ++spot)
      all = {all.luminance + readings()[spot].luminance, all.pixels + readings()[spot].pixels};
    auto& state = *reinterpret_cast<AutoExposure::State*>(frame.state());
    state = frame.work().auto_exposure.adapted(
        state, all.luminance / all.pixels,
        frame.program().placement.clock.time_ns(frame.job.first_frame));
    frame.survey().exposure = state.exposure;
  }

 private:
  HILSENSE_HD MeterReading* readings() const {
    return frame.scratch<MeterReading>(frame.work().scratch.meter_readings);
  }
};

}  // namespace hilsense

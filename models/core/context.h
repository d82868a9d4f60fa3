#pragma once

#include <cstdint>

#include "models/core/sample_clock.h"
#include "models/core/tables.h"
#include "models/motion/trajectory.h"

namespace hilsense {

/// When and where a sensor samples: everything about it that is not its model.
struct Site {
  SampleClock clock;
  Trajectory trajectory;
  Pose mount;
};

/// What a model knows about the sample that it is taking.
struct Context {
  const Site& site;
  Tables tables;
  std::uint32_t instance;
  std::int64_t sample;
  std::int64_t time_ns;

  HILSENSE_HD double time_s() const { return seconds(time_ns); }

  /// The true motion of the sensor's own frame.
  HILSENSE_HD Motion motion() const { return at_mount(site.trajectory.at(time_s()), site.mount); }
};

}  // namespace hilsense

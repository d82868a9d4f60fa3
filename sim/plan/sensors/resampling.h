// Prepares a recording for playing, in time and memory that are linear in its length.
#pragma once

#include "kernels/table_builder.h"
#include "models/core/processes.h"
#include "models/signals/playback.h"
#include "sim/plan/sensors/recording.h"

namespace hilsense {

struct PlayOptions {
  bool is_sinc = false;  // or else linear
  bool loops = false;
  double rate_hz = 1;  // the sensor's
  LowPass filter;
};

/// Allows for the rounding in a rate that comes from a file's stamps.
inline bool is_faster(double file_hz, double sensor_hz) { return file_hz > 1.0001 * sensor_hz; }

Playback playback_of(const Recording& recording, const PlayOptions& options, TableBuilder& tables);

}  // namespace hilsense

// The models, as run-time values.
#pragma once

#include <string>
#include <vector>

#include "sim/plan/sensors/frame_format.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {

struct SensorType {
  std::string name;
  std::string message;  // in full: hilsense.v1.Imu
  bool mounted;
  /// Reads the model's settings and completes `program`, whose count and block are already set.
  std::function<FrameFormat(Section& sensor, const Setup& setup, Program& program)> compile;
  /// Whether an overloaded run may leave samples out, which own models are not written for.
  bool may_skip_samples = false;
};

const std::vector<SensorType>& sensor_types();
/// Of a variable's topic. No sensor can have it.
const SensorType& variable_type();
/// Before any rate file is read.
void add_sensor_type(SensorType type);

/// Notes where FieldWriter puts each array of a model without rays, and gives the frame's size.
std::uint64_t lay_out(std::vector<ArrayLayout>& arrays, const Program& program);

}  // namespace hilsense

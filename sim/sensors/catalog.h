// The models, as run-time values.
#pragma once

#include <string>
#include <vector>

#include "sim/sensors/setup.h"

namespace hilsense {

/// One array in a sensor's frames.
struct ArrayLayout {
  enum class Number { float32, float64, int64 };

  std::string name;
  std::string unit;
  Number number = Number::float32;
  std::uint32_t axes = 1;
  std::uint64_t offset = 0;  // in the executor's frame
  std::uint64_t bytes = 0;

  /// "accel_x"
  std::string column_name(std::uint32_t axis) const {
    return axes == 1 ? name : name + "_" + std::string_view("xyzw").at(axis);
  }
};

struct SensorType {
  std::string name;
  std::string message;  // in full: hilsense.v1.Imu
  bool mounted;
  /// Reads the model's settings and completes `program`, whose count and block are already set.
  std::vector<ArrayLayout> (*compile)(Section& sensor, const Setup& setup, Program& program);
};

const std::vector<SensorType>& sensor_types();

}  // namespace hilsense

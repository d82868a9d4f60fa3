// What a sensor measures, in a form that lets a fault change it without knowing the sensor.
#pragma once

#include <string>
#include <vector>

#include "models/faults/access.h"
#include "sim/plan/sensors/frame_format.h"

namespace hilsense {

struct Reading {
  std::string name;
  std::string unit;
  /// Its place in a frame is left open, since a sensor may be split into parts of any size.
  Access access{};
  std::size_t array = 0;
  int counter_bits = 0;  // of a rate that frames show only as a count

  bool is_rate() const { return access.form == Access::Form::rate; }
};

/// The array's numbers as they are.
Access access_to(const ArrayLayout& array);

/// One for each array of up to three axes, for a sensor that names no readings of its own.
std::vector<Reading> readings_of(const std::vector<ArrayLayout>& arrays);

}  // namespace hilsense

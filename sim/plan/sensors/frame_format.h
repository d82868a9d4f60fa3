#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/contract.h"
#include "models/core/tables.h"

namespace hilsense {

/// One array in a sensor's frames.
struct ArrayLayout {
  enum class Number { float32, float64, int64, byte };

  std::string name;
  std::string unit;
  Number number = Number::float32;
  std::uint32_t axes = 1;
  std::uint64_t offset = 0;  // in the executor's frame or, of a ray model, in each record
  std::uint64_t bytes = 0;   // likewise
  FieldRole role = FieldRole::output;

  /// Of one sample of one instance, or of one record.
  std::uint64_t sample_bytes() const {
    return number == Number::byte ? bytes : axes * (number == Number::float32 ? 4 : 8);
  }

  bool is_truth() const { return role == FieldRole::truth; }

  /// "accel_x", or "azimuth_0" where there are more than four.
  std::string column_name(std::uint32_t axis) const {
    if (axes > 4) return name + "_" + std::to_string(axis);
    return axes == 1 ? name : name + "_" + std::string_view("xyzw").at(axis);
  }
};

struct FrameFormat {
  std::vector<ArrayLayout> arrays;
  std::string constants{};  // serialised fields that are the same in every message
};

/// How a ray model's records go into its message. Each such sensor's file specialises it.
template <class Model>
FrameFormat format_of(const Model&, Tables);

}  // namespace hilsense

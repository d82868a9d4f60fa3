#pragma once

#include <optional>
#include <vector>

#include <hilsense/v1/lidar.pb.h>
#include <hilsense/v1/run.pb.h>

#include "models/core/vector.h"

namespace hilsense::bridges::lidar {

struct Return {
  Float3 position;
  float intensity;
  float time;
  std::uint16_t ring;
  std::uint8_t echo;
};

/// Those of a dense cloud, an organised cloud or a range image.
void read_returns(const v1::PointCloud& cloud, std::vector<Return>& returns);
/// By its time. Nothing if that is outside the sweep.
std::optional<std::size_t> column_of(const Return& found, const v1::Sweep& sweep);

}  // namespace hilsense::bridges::lidar

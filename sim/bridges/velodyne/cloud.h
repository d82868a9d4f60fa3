#pragma once

#include <vector>

#include <hilsense/v1/lidar.pb.h>

#include "models/core/vector.h"

namespace hilsense::bridges::velodyne {

struct Return {
  Float3 position;
  float intensity;
  float time;
  std::uint16_t ring;
  std::uint8_t echo;
};

/// Those of a dense cloud, an organised cloud or a range image.
void read_returns(const v1::PointCloud& cloud, std::vector<Return>& returns);

}  // namespace hilsense::bridges::velodyne

#pragma once

#include "kernels/table_builder.h"
#include "sim/config/section.h"
#include "sim/world/world.h"

namespace hilsense {

/// What a model's settings are resolved against.
struct Setup {
  double rate_hz;
  World& world;
  TableBuilder& tables;
};

/// Turns a sensor's settings into its model. Each sensor's file in this folder specialises it.
template <class Model>
Model read_model(Section& sensor, const Setup& setup);

}  // namespace hilsense

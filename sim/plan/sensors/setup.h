#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/table_builder.h"
#include "sim/formats/config/section.h"
#include "sim/plan/sensors/reading.h"
#include "sim/plan/variables/variable_access.h"
#include "sim/plan/world/platform.h"

namespace hilsense {
namespace v1 {
class Sweep;
}

/// One axis's random errors as they were configured, for comparing with an Allan deviation.
struct NoiseFigures {
  double density = 0;
  double random_walk = 0;
  double markov_bias = 0;
  double correlation_time_s = 1;
};

using NoiseByArray = std::map<std::string, std::vector<NoiseFigures>>;

/// As in hilsense.v1.Figures.
struct Figures {
  std::optional<double> min_range;
  std::optional<double> max_range;
  std::optional<double> field_of_view;
  std::optional<Vec3> baseline;
  std::shared_ptr<const v1::Sweep> sweep{};
  std::string left_camera{};  // from which the stereo baseline is worked out
  std::optional<double> stereo_baseline{};
  std::optional<Vec3> orientation_deviation{};
};

/// What a model's settings are resolved against.
struct Setup {
  double rate_hz;
  World& world;
  TableBuilder& tables;
  NoiseByArray& noise;  // filled as error terms are read
  /// What faults act on. A model whose arrays do not say so fills it.
  std::vector<Reading>& readings;
  VariableAccess& variables;
  Figures& figures;  // for the description
  FileCache& files;
  Platform* platform = nullptr;  // that carries it, if any
  std::uint64_t noise_key = 0;
  std::uint32_t fault_target = 0;  // of the faults ahead of its converter
};

/// Turns a sensor's settings into its model. Each sensor's file in this folder specialises it.
template <class Model>
Model read_model(Section& sensor, const Setup& setup);

}  // namespace hilsense

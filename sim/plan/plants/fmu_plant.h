#pragma once

#include <filesystem>

#include "sim/formats/fmu/instance.h"
#include "sim/plan/plants/plant.h"

namespace hilsense {

/// How an FMU stands in for a plant. It holds none of the FMU's code.
struct FmuWiring {
  /// One number that passes between the plant's inputs or outputs and a group.
  struct Link {
    std::optional<std::size_t> place;  // in the group; without one, it is always the offset
    Conversion on_the_way{};
  };

  /// Numbers that are set once.
  struct Constants {
    fmi::Group group;
    std::vector<double> values;
  };

  std::filesystem::path file;
  fmi::ModelDescription model;
  Constants sizes;
  Constants parameters;
  std::vector<std::pair<fmi::Variable, std::string>> texts;
  fmi::Group input_group;
  std::vector<Link> inputs;
  fmi::Group output_group;
  std::vector<Link> outputs;
  /// The first three of the motion's four numbers of orientation are roll, pitch and yaw.
  bool has_angles = false;
};

/// Unpacks the FMU into the folder, and loads it into this process.
std::unique_ptr<Plant> load_fmu(const FmuWiring& wiring, const std::string& name,
                                const std::filesystem::path& folder);

}  // namespace hilsense

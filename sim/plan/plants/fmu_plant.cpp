#include "sim/plan/plants/fmu_plant.h"

#include "models/core/rotation.h"
#include "sim/formats/fmu/zip_archive.h"

namespace hilsense {
namespace {

class FmuPlant final : public Plant {
 public:
  FmuPlant(const FmuWiring& wiring, const std::string& name, const std::filesystem::path& folder)
      : wiring_(wiring),
        fmu_(wiring.model, folder, name),
        given_(wiring.input_group.size()),
        taken_(wiring.output_group.size()) {}

  void start(std::span<const double> inputs, std::span<double> outputs) override {
    fmu_.configure(wiring_.sizes.group, wiring_.sizes.values);
    fmu_.set(wiring_.parameters.group, wiring_.parameters.values);
    for (const auto& [variable, text] : wiring_.texts) fmu_.set(variable, text);
    fmu_.enter_initialisation();
    give(inputs);
    fmu_.exit_initialisation();
    take(outputs);
  }

  void step(std::int64_t time_ns, std::int64_t step_ns, std::span<const double> inputs,
            std::span<double> outputs) override {
    give(inputs);
    fmu_.step(seconds(time_ns), seconds(step_ns));
    take(outputs);
  }

 private:
  void give(std::span<const double> inputs) {
    for (std::size_t i = 0; const FmuWiring::Link& link : wiring_.inputs)
      given_[link.place.value_or(0)] = link.on_the_way(inputs[i++]);
    fmu_.set(wiring_.input_group, given_);
  }

  void take(std::span<double> outputs) {
    fmu_.get(wiring_.output_group, taken_);
    for (std::size_t i = 0; const FmuWiring::Link& link : wiring_.outputs)
      outputs[i++] = link.on_the_way(link.place ? taken_[*link.place] : 0);
    if (!wiring_.has_angles) return;
    const std::span<double> turn = outputs.last(PlantPlan::motion_outputs).subspan(3, 4);
    std::ranges::copy(to_array(from_roll_pitch_yaw({turn[0], turn[1], turn[2]})), turn.begin());
  }

  const FmuWiring& wiring_;
  fmi::Instance fmu_;
  std::vector<double> given_;
  std::vector<double> taken_;
};

}  // namespace

std::unique_ptr<Plant> load_fmu(const FmuWiring& wiring, const std::string& name,
                                const std::filesystem::path& folder) {
  ZipArchive(wiring.file).unpack(folder);
  return std::make_unique<FmuPlant>(wiring, name, folder);
}

}  // namespace hilsense

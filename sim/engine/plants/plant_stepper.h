#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/engine/inputs/inputs.h"

namespace hilsense {

/// Steps a run's plants in the order of their times. A step reads its inputs at its start, and its
/// outputs hold from its end, so the results do not depend on how fast the run goes. It knows no
/// clock. Whatever a plant throws gains the plant's name.
class PlantStepper {
 public:
  /// Loads the plants, and writes their outputs for time zero.
  PlantStepper(Inputs& inputs, std::optional<std::int64_t> duration_ns);

  /// The place in the plan of the plant whose turn it is.
  std::size_t next() const;
  /// When its step starts. `never` once all have reached the end.
  std::int64_t next_ns() const { return running_.empty() ? never : running_[next()].time_ns; }
  /// Whether that step keeps the history of a reader that has come as far as `reader_ns`.
  bool has_room(std::int64_t reader_ns) const;
  void step();

 private:
  struct Running {
    const PlantPlan& plan;
    FaultBoard::Inbox& inbox;
    std::unique_ptr<Plant> plant{};
    std::int64_t time_ns = 0;
    std::vector<double> inputs{};
    std::vector<double> outputs{};
    /// By variable. The pieces lie in `outputs`.
    std::map<std::uint32_t, std::vector<VariableInput::Piece>> writes{};
    v1::State state{};
  };

  Tables tables() const { return {plan_.tables.bytes().data(), view_.copies()}; }
  void add(const PlantPlan& plan);
  void read_inputs(Running& running);
  void write_outputs(Running& running);
  void move_platform(Running& running, std::int64_t settled_ns);

  Inputs& inputs_;
  const Plan& plan_;
  std::int64_t end_ns_;
  LiveView view_;
  std::vector<Running> running_;
};

}  // namespace hilsense

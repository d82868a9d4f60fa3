#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace hilsense {

/// Dynamics that the run steps. Whatever it throws ends the run, under the plant's name.
class Plant {
 public:
  virtual ~Plant() = default;

  /// Gives the outputs at time zero.
  virtual void start(std::span<const double> inputs, std::span<double> outputs) = 0;
  /// Gives the outputs at `time_ns + step_ns`, with the inputs held since `time_ns`.
  virtual void step(std::int64_t time_ns, std::int64_t step_ns, std::span<const double> inputs,
                    std::span<double> outputs) = 0;
};

/// One entry of `plants`.
struct PlantPlan {
  /// Joins one input or output to an element of a variable, in that variable's unit.
  struct Wire {
    std::uint32_t variable;  // its place in the plan
    std::uint32_t element;
    bool is_age = false;  // the input is then the seconds since the variable's last write
  };

  /// A plant that moves a platform gives these after its wired outputs, as in a State message:
  /// position, orientation, velocity and angular velocity.
  static constexpr std::size_t motion_outputs = 13;

  /// How far it may run ahead of the slowest reader, when the run has no clock to keep it back.
  static constexpr std::int64_t most_steps_ahead = 256;

  std::string name;
  std::string type;
  std::string commands;  // the variable that a controller writes, if its type has one
  std::int64_t step_ns = 0;
  std::vector<Wire> inputs;
  std::vector<Wire> outputs;
  std::string platform;  // a live one, or none
  bool aborts_on_overrun = false;
  /// Only a run calls it, since it may load the user's code.
  std::function<std::unique_ptr<Plant>()> make;
};

}  // namespace hilsense

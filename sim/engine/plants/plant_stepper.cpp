#include "sim/engine/plants/plant_stepper.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/wire/timeline.h"

namespace hilsense {
namespace {

/// A frame that begins within the duration is completed.
std::int64_t end_of_plants(const Plan& plan, std::optional<std::int64_t> duration_ns) {
  if (!duration_ns) return end_of_time_ns;
  std::int64_t end_ns = *duration_ns;
  for (const SensorPlan& sensor : plan.whole_run()) {
    const FrameSchedule& schedule = sensor.schedule;
    const std::int64_t frames = schedule.frames_begun_before(*duration_ns);
    if (sensor.is_live && frames > 0)
      end_ns = std::max(end_ns, schedule.due_ns(frames - 1) - schedule.latency_ns + 1);
  }
  return end_ns;
}

std::vector<LiveRing*> rings_of_plants(Inputs& inputs) {
  std::set<LiveRing*> rings;
  if (inputs.faults.input_ring() != nullptr) rings.insert(inputs.faults.input_ring());
  for (const PlantPlan& plant : inputs.plan.plants) {
    for (const PlantPlan::Wire& wire : plant.inputs) {
      if (const auto live = inputs.variables.find(wire.variable); live != inputs.variables.end())
        rings.insert(&live->second.ring());
    }
  }
  return {rings.begin(), rings.end()};
}

template <class Error = std::runtime_error, class Work>
void in_the_name_of(const PlantPlan& plant, Work work) {
  try {
    work();
  } catch (const std::exception& problem) {
    throw Error(fmt::format("the plant {}: {}", plant.name, problem.what()));
  }
}

}  // namespace

PlantStepper::PlantStepper(Inputs& inputs, std::optional<std::int64_t> duration_ns)
    : inputs_(inputs),
      plan_(inputs.plan),
      end_ns_(end_of_plants(plan_, duration_ns)),
      view_(rings_of_plants(inputs), plan_.live_inputs) {
  running_.reserve(plan_.plants.size());
  for (const PlantPlan& plant : plan_.plants)
    in_the_name_of<InputError>(plant, [&] { add(plant); });
  for (Running& running : running_) {
    in_the_name_of(running.plan, [&] {
      read_inputs(running);
      running.plant->start(running.inputs, running.outputs);
      write_outputs(running);
    });
  }
}

void PlantStepper::add(const PlantPlan& plan) {
  std::set<std::uint32_t> variables;
  for (const auto* wires : {&plan.inputs, &plan.outputs}) {
    for (const PlantPlan::Wire& wire : *wires) variables.insert(wire.variable);
  }
  Running& running =
      running_.emplace_back(Running{plan, inputs_.faults.add_inbox(variables), plan.make()});
  running.inputs.resize(plan.inputs.size());
  running.outputs.resize(plan.outputs.size() +
                         (plan.platform.empty() ? 0 : PlantPlan::motion_outputs));
  for (const double* value = running.outputs.data(); const PlantPlan::Wire& wire : plan.outputs) {
    std::vector<VariableInput::Piece>& pieces = running.writes[wire.variable];
    if (pieces.empty() || pieces.back().values.data() + pieces.back().values.size() != value ||
        pieces.back().elements.first + pieces.back().elements.count != wire.element)
      pieces.push_back({{wire.element, 0}, {value, 0}});
    pieces.back().values = {pieces.back().values.data(), ++pieces.back().elements.count};
    ++value;
  }
}

std::size_t PlantStepper::next() const {
  return static_cast<std::size_t>(std::ranges::min_element(running_, {}, &Running::time_ns) -
                                  running_.begin());
}

bool PlantStepper::has_room(std::int64_t reader_ns) const {
  return next_ns() - PlantPlan::most_steps_ahead * running_[next()].plan.step_ns < reader_ns;
}

void PlantStepper::step() {
  Running& running = running_[next()];
  const std::int64_t step_ns = running.plan.step_ns;
  inputs_.faults.claim(running.inbox, running.time_ns + step_ns);
  in_the_name_of(running.plan, [&] {
    read_inputs(running);
    running.plant->step(running.time_ns, step_ns, running.inputs, running.outputs);
    running.time_ns += step_ns;
    write_outputs(running);
  });
  if (running.time_ns >= end_ns_) running.time_ns = never;
}

void PlantStepper::read_inputs(Running& running) {
  view_.catch_up();
  const std::int64_t time_ns = running.time_ns;
  for (std::size_t i = 0; const PlantPlan::Wire& wire : running.plan.inputs) {
    const VariableSource& source = plan_.variables[wire.variable].source;
    running.inputs[i++] =
        wire.is_age ? seconds(time_ns - source.piece(tables(), wire.element, time_ns).from_ns)
                    : source.at(tables(), wire.element, time_ns);
  }
}

void PlantStepper::write_outputs(Running& running) {
  const PlantPlan& plan = running.plan;
  const std::int64_t time_ns = running.time_ns;
  if (const double* bad = VariableInput::find_unusable(running.outputs)) {
    const auto place = static_cast<std::size_t>(bad - running.outputs.data());
    throw std::runtime_error(
        fmt::format("at {:.12g} s, it gave {} for {}", seconds(time_ns), *bad,
                    place < plan.outputs.size()
                        ? fmt::format("{}[{}]", plan_.variables[plan.outputs[place].variable].name,
                                      plan.outputs[place].element)
                        : "the motion of " + plan.platform));
  }
  const bool is_last = time_ns >= end_ns_;
  for (const auto& [variable, pieces] : running.writes) {
    inputs_.variables.at(variable).write(
        time_ns, pieces, InputFaults::of(plan_.variables[variable].source.target, tables()));
  }
  for (const auto& entry : running.writes)
    inputs_.variables.at(entry.first).settle(is_last ? never : time_ns + plan.step_ns);
  // A sample between two states needs both, and the first state's acceleration needs the second.
  if (!plan.platform.empty())
    move_platform(running, is_last ? never : time_ns > 0 ? time_ns + 1 : 0);
}

void PlantStepper::move_platform(Running& running, std::int64_t settled_ns) {
  v1::State& state = running.state;
  auto next = running.outputs.end() - PlantPlan::motion_outputs;
  for (const auto& [array, axes] :
       {std::pair(state.mutable_position(), 3), std::pair(state.mutable_orientation(), 4),
        std::pair(state.mutable_velocity(), 3), std::pair(state.mutable_angular_velocity(), 3)}) {
    array->Assign(next, next + axes);
    next += axes;
  }
  PlatformInput& platform = inputs_.live.at(running.plan.platform);
  PlatformInput::Entry entry = platform.pack(state);
  entry.time_ns = running.time_ns;
  platform.add(entry);
  platform.settle(settled_ns);
}

}  // namespace hilsense

#include "sim/bridges/autopilot/vehicle.h"

#include <fmt/core.h>
#include <hilsense/v1/truth.pb.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/autopilot/controls.h"
#include "sim/wire/topics.h"
#include "sim/wire/value.h"

namespace hilsense::bridges {

std::vector<Source> Vehicle::sensors() const {
  std::vector<Source> all;
  for (const auto* kind :
       {&imus, &magnetometers, &barometers, &pitots, &receivers, &range_finders, &flow_sensors})
    all.insert(all.end(), kind->begin(), kind->end());
  return all;
}

std::vector<Source> Vehicle::topics() const {
  std::vector<Source> all = sensors();
  if (truth) all.push_back(*truth);
  return all;
}

std::optional<Source> find_truth(const v1::Describe& run, const Source& sensor) {
  const ValueFinder values(run);
  const std::string truth = fmt::format("{}{}", topics::truth, sensor.info.platform());
  if (!values.has_sensor(truth)) return std::nullopt;
  const std::uint64_t instance = sensor.info.first_instance() + sensor.place;
  const auto member = static_cast<std::uint32_t>(instance * values.instances_of(truth) /
                                                 values.instances_of(sensor.sensor_name()));
  const ValueElement found = values.locate(truth, member);
  return Source{run.topics(found.topic), found.place};
}

std::optional<VariableElements> find_controls(const v1::Describe& run, const Source& sensor,
                                              const std::optional<std::string>& name) try {
  const auto plant =
      std::ranges::find(run.plants(), sensor.info.platform(), &v1::PlantInfo::platform);
  if (!name && (plant == run.plants().end() || plant->commands().empty())) return std::nullopt;
  const VariableElements found =
      name ? find_writable_variable(*name, run) : find_variable(plant->commands(), run);
  if (!found.variable.is_writable()) return std::nullopt;
  if (const std::size_t channels = Controls{}.channels.size(); found.count > channels) {
    throw InputError(fmt::format("{} has {} elements, and an autopilot gives {} channels",
                                 found.variable.name(), found.count, channels));
  }
  return found;
} catch (const InputError& problem) {
  throw InputError(std::string("--controls: ") + problem.what());
}

std::optional<TrueState> read_truth(const Source& truth, const Delivery& frame) {
  std::optional<TrueState> state;
  read_samples(truth, frame, v1::Truth{}, [&](const v1::Truth& all, const Sample& sample) {
    const int first = 4 * sample.index;
    const auto& xyzw = all.orientation();
    if (first + 4 > xyzw.size()) return;
    state = {sample.time_ns,
             {sample.vector(all.position()),
              sample.vector(all.velocity()),
              sample.vector(all.acceleration()),
              {{xyzw[first], xyzw[first + 1], xyzw[first + 2]}, xyzw[first + 3]},
              sample.vector(all.angular_velocity()),
              sample.vector(all.angular_acceleration())}};
  });
  return state;
}

Reach reach_of(const Source& range_finder) {
  const v1::Figures& figures = range_finder.info.figures();
  return figures.has_max_range() ? Reach{figures.min_range(), figures.max_range()} : Reach{};
}

}  // namespace hilsense::bridges

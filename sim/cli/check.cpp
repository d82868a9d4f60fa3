#include <set>

#include <fmt/core.h>

#include "sim/base/os/stop_signal.h"
#include "sim/base/text/format.h"
#include "sim/cli/commands.h"
#include "sim/cli/rig.h"
#include "sim/cli/shared_options.h"
#include "sim/engine/pacing.h"
#include "sim/engine/too_large.h"
#include "sim/engine/windows.h"
#include "sim/formats/config/quantity.h"
#include "sim/tools/capacity/capacity.h"

namespace hilsense::cli {
namespace {

std::vector<std::string> live_sensors(const Plan& plan) {
  std::vector<std::string> lines;
  for (const SensorPlan& sensor : plan.sensors) {
    if (!sensor.is_live) continue;
    lines.push_back(fmt::format("{}: {} to compute each frame, on the {}", sensor.name,
                                format_duration(sensor.schedule.latency_ns),
                                Backend::suits_the_cpu(sensor) ? "CPU" : "GPU if there is one"));
  }
  return lines;
}

std::vector<std::string> loop_parts(const Rig& rig) {
  std::vector<std::string> lines;
  for (const PlantPlan& plant : rig.plan.plants) {
    lines.push_back(fmt::format("{}: {} input(s) and {} output(s), every {}", plant.name,
                                plant.inputs.size(), plant.outputs.size(),
                                format_duration(plant.step_ns)));
  }
  for (const RigBridge& bridge : rig.bridges)
    lines.push_back(fmt::format("{}: {}{}{}", bridge.name, bridge.protocol,
                                bridge.summary.empty() ? "" : ", ", bridge.summary));
  return lines;
}

Grid sensor_table(const Plan& plan) {
  Grid grid{
      {"topic", "type", "rate", "count", "block", "frame", "bandwidth", "late after", "endpoint"}};
  for (const SensorPlan& sensor : plan.sensors) {
    grid.push_back({sensor.topic, sensor.type->name, format_rate(sensor.schedule.clock.rate()),
                    std::to_string(sensor.program.count), std::to_string(sensor.program.block),
                    format_bytes(sensor.encoder.message_bytes()),
                    format_scaled(sensor.bytes_per_s(), "B/s"),
                    format_duration(sensor.release.lateness_limit_ns(1)),
                    plan.endpoints[sensor.endpoint].address});
  }
  return grid;
}

/// Working memory is the models' state, a GPU's ring of windows, and the frames that are ready.
std::vector<std::string> endpoint_row(const Plan& plan, const EndpointPlan& endpoint) {
  const SensorGroup sensors = sensors_on(plan, endpoint);
  double frames_per_s = 0;
  double bandwidth = 0;
  for (const SensorPlan* sensor : sensors) {
    frames_per_s += sensor->schedule.rate_hz();
    bandwidth += sensor->bytes_per_s();
  }
  const WindowPlanner planner(sensors, window_span_ns({}, 1), std::nullopt);
  const Workload workload = planner.workload(plan);
  const auto ready_bytes = std::min(
      static_cast<std::size_t>(2 * seconds(plan.look_ahead_ns) * bandwidth), planner.queue_bytes());
  const std::size_t working_bytes =
      workload.state_offsets().back() + workload.scratch_bytes +
      (gpu_slots_for(workload.window_bytes) + 2) * workload.window_bytes + ready_bytes;
  return {endpoint.address,
          std::to_string(sensors.size()),
          fmt::format("{:.6g}", frames_per_s),
          format_scaled(bandwidth, "B/s"),
          format_bytes(working_bytes),
          fmt::format("{}, {} frames", format_bytes(plan.queue_bytes), endpoint.queue_messages)};
}

/// A pipeline has a copy of the states that it reads, beside the ring that receives them.
std::size_t live_state_bytes(const Plan& plan) {
  std::size_t bytes = 0;
  for (const std::string& name : plan.live_platforms) {
    const Platform& platform = plan.platforms.at(name);
    std::set<std::pair<std::size_t, int>> pipelines;
    for (const SensorPlan& sensor : plan.sensors) {
      if (sensor.platform == name || (platform.is_in_scene && sensor.program.traces))
        pipelines.emplace(sensor.endpoint, urgency_of(sensor));
    }
    bytes += (1 + pipelines.size()) * platform.ring_shape().bytes();
  }
  std::vector<std::set<std::size_t>> endpoints(plan.variables.size());
  for (const SensorPlan& sensor : plan.sensors) {
    for (const std::uint32_t variable : sensor.variables)
      endpoints[variable].insert(sensor.endpoint);
  }
  for (std::size_t i = 0; i < endpoints.size(); ++i) {
    if (plan.variables[i].is_live)
      bytes += (1 + endpoints[i].size()) * plan.variables[i].ring_shape().bytes();
  }
  return bytes;
}

std::string common_memory_line(const Plan& plan) {
  constexpr std::size_t traced_triangle_bytes = 150;  // its corners, and its part of the BVH
  std::size_t triangles = 0;
  for (const Mesh& mesh : plan.geometry.meshes) triangles += mesh.size() / 3;
  return fmt::format(
      "\nMemory beside that: {} of constant tables, about {} for {} triangles, {} of live states\n",
      format_bytes(plan.tables.bytes().size()), format_bytes(triangles * traced_triangle_bytes),
      triangles, format_bytes(live_state_bytes(plan)));
}

/// On one connection, a small frame waits for any large one that was sent before it.
void warn_of_hold_up(const Plan& plan, const EndpointPlan& endpoint) {
  constexpr double loopback_bytes_per_ns = 1;
  constexpr double harmless_ns = millisecond;
  const SensorGroup sensors = sensors_on(plan, endpoint);
  double bulk_bytes = 0;
  const SensorPlan* fastest = nullptr;
  for (const SensorPlan* sensor : sensors) {
    if (sensor->release.is_bulk()) {
      bulk_bytes += static_cast<double>(sensor->release.message_bytes);
    } else if (fastest == nullptr || sensor->release.period_ns < fastest->release.period_ns) {
      fastest = sensor;
    }
  }
  const double wait_ns = bulk_bytes / loopback_bytes_per_ns;
  if (fastest == nullptr || wait_ns < std::max(harmless_ns, fastest->release.period_ns / 10))
    return;
  const SensorPlan* largest = *std::ranges::max_element(
      sensors, {}, [](const SensorPlan* sensor) { return sensor->release.message_bytes; });
  tell(fmt::format(
      "warning: on {}, a stock ZeroMQ subscriber that takes everything gets {} up to about {} "
      "late, "
      "behind large frames such as those of {}. Subscribe to small topics on a socket of their "
      "own, "
      "or give the large sensors their own 'publish'. hilsense clients are not held up.",
      endpoint.address, fastest->name, format_duration(wait_ns), largest->name));
}

std::string section(std::string_view title, const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  std::string text = fmt::format("{}\n", title);
  for (const std::string& line : lines) text += "  " + line + "\n";
  return text + "\n";
}

Options fit_options() {
  return Options{{"duration", "T", "Of the paced trial of --fit; by default 2s"},
                 {"transport", "NAME",
                  "Of the subscriber of --fit: auto (the default), shared or socket"}} +
         backend_options();
}

int check_capacity(Plan plan, RunOptions options, Transport transport) {
  options.duration_ns = plan.shortened(options.duration_ns.value_or(2 * second));
  const Backend backend = choose_backend(options);
  if (!plan.plants.empty()) tell("the trial leaves out the plants; 'run' counts their late steps");
  try {
    const Capacity capacity =
        measure_capacity(std::move(plan), options, backend, transport, stop_signal());
    print("\n" + capacity.report());
    return capacity.fits() ? success : failure;
  } catch (const TooLarge& problem) {
    print(fmt::format("\nIt does not fit this machine: {}.\n", problem.what()));
    return failure;
  }
}

int check(const Arguments& arguments) {
  const RunOptions options = read_run_options(arguments);
  for (const Option& option : fit_options()) {
    if (arguments.has(option.name) && !arguments.has("fit"))
      throw InputError("--" + option.name + " has no effect without --fit");
  }
  Rig rig(arguments);
  Plan& plan = rig.plan;
  Grid endpoints{{"endpoint", "sensors", "frames/s", "bandwidth", "working memory",
                  "queue for a slow subscriber"}};
  for (const EndpointPlan& endpoint : plan.endpoints) {
    endpoints.push_back(endpoint_row(plan, endpoint));
    warn_of_hold_up(plan, endpoint);
  }
  print(section("Settings, in SI", plan.resolved) +
        section("Assumed about input files", plan.notes) +
        section("Live sensors, of which --backend auto keeps those with no rays and up to 16 "
                "samples a frame on the CPU",
                live_sensors(plan)) +
        section("Plants and bridges", loop_parts(rig)) + format_grid(sensor_table(plan)) + "\n" +
        format_grid(endpoints) + common_memory_line(plan));
  const auto transport =
      static_cast<Transport>(arguments.choice("transport", transport_names).value_or(0));
  return arguments.has("fit") ? check_capacity(std::move(plan), options, transport) : success;
}

}  // namespace

Command check_command() {
  return {
      "check",
      "FILE",
      "Validate a rate file and show what it comes to",
      "hilsense check rig.yaml --set sensors.car/imu.rate=2kHz",
      Options{{"fit", "",
               "Also run it briefly on private endpoints, and say whether this machine holds it"}} +
          fit_options() +
          Options{publish_option(), {"control", "EP", "Override its control endpoint"}} +
          override_options(),
      check};
}

}  // namespace hilsense::cli

#include "sim/tools/capacity/capacity.h"

#include <algorithm>
#include <future>
#include <numeric>

#include "sim/base/os/scratch_folder.h"
#include "sim/run/simulation.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

/// Gives each endpoint a private one of its kind, and lets nothing hold frames back that is not
/// this machine's doing: a sensor that begins late, or live state that nobody sends.
void make_private(Plan& plan, const ScratchFolder& folder) {
  for (int number = 0; EndpointPlan & endpoint : plan.endpoints) {
    endpoint.address = endpoint.address.starts_with("tcp://")
                           ? "tcp://127.0.0.1:*"
                           : "ipc://" + (folder / std::to_string(number++)).string();
  }
  if (plan.control) plan.control = "ipc://" + (folder / "control").string();
  if (auto& keys = plan.security.keys) keys->clients = {public_key_of(keys->secret)};
  // A plant is the user's code, which `check` never runs.
  if (!std::exchange(plan.plants, {}).empty())
    plan.control = "ipc://" + (folder / "control").string();
  const auto leave_unwritten = [](auto& input) {
    input.on_stale = OnStale::hold;
    input.plant.clear();
  };
  for (auto& entry : plan.platforms) leave_unwritten(entry.second);
  std::ranges::for_each(plan.variables, leave_unwritten);
  for (SensorPlan& sensor : plan.sensors) {
    SampleClock& clock = sensor.schedule.clock;
    const auto period_ns = static_cast<std::int64_t>(std::ceil(sensor.schedule.period_ns()));
    sensor.program.placement.clock = clock = {clock.rate(), clock.phase_ns() % period_ns};
  }
}

/// Runs the plan for one subscriber, which `listen` is, and cuts it short after `limit_ns`.
template <class Listen>
v1::End run_for(const Plan& plan, RunOptions options, const Backend& backend, Transport transport,
                std::int64_t limit_ns, const std::atomic<bool>& stop, Listen listen) {
  options.wait_for = 1;
  std::atomic<bool> is_over = false;
  Simulation simulation(plan, options, backend, is_over);
  const ConnectOptions connection{
      simulation.description().endpoints(0).endpoint(), 30 * second, own_keys(plan), {}, transport};
  std::future<v1::End> running = std::async(std::launch::async, [&] { return simulation.run(); });
  std::future<void> listening = std::async(std::launch::async, [&] { listen(connection); });
  const std::int64_t began_ns = host_now_ns();
  while (listening.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (stop || host_now_ns() - began_ns > limit_ns) is_over = true;
  }
  is_over = true;
  listening.get();
  return running.get();
}

/// From time zero until the subscriber has the last frame.
std::int64_t time_to_receive(const ConnectOptions& connection, const std::atomic<bool>& stop) {
  v1::Describe description = discover(connection, stop);
  Subscriber subscriber(connection, description);
  std::int64_t last_ns = 0;
  while (!subscriber.is_over() && !stop) {
    const std::optional<Delivery> delivery = subscriber.receive();
    if (delivery && delivery->topic_index >= 0) last_ns = delivery->received_ns;
    if (delivery && delivery->topic == topics::describe) delivery->parse_into(description);
  }
  subscriber.throw_if_run_failed();
  return last_ns - description.time_zero_ns();
}

/// Covers as much simulated time as should take about a second. Nothing if no frame was sent.
std::optional<double> measure_unpaced(const Plan& plan, RunOptions options, Backend backend,
                                      Transport transport, double total_load,
                                      const std::atomic<bool>& stop) {
  double duration_ns = std::min(1e9 / total_load, 1e12);
  for (const SensorPlan& sensor : plan.sensors)
    duration_ns = std::max(duration_ns, std::min(sensor.schedule.period_ns(), 3e9 / total_load));
  options.duration_ns = std::llround(duration_ns) + 1;
  options.speed = 0;
  backend.pacer = Pacer::host;
  std::int64_t real_ns = 0;
  const v1::End end =
      run_for(plan, options, backend, transport, 20 * second, stop,
              [&](const ConnectOptions& to) { real_ns = time_to_receive(to, stop); });
  if (real_ns <= 0) return std::nullopt;
  std::int64_t covered_ns = never;
  for (int i = 0; const SensorPlan& sensor : plan.sensors) {
    const auto frames = static_cast<std::int64_t>(end.topics(i++).produced());
    covered_ns = std::min(covered_ns, sensor.schedule.time_ns(frames));
  }
  return seconds(covered_ns) / seconds(real_ns);
}

Verdict try_paced(const Plan& plan, const RunOptions& options, const Backend& backend,
                  Transport transport, const std::atomic<bool>& stop) {
  Measurement measurement;
  run_for(
      plan, options, backend, transport, options.duration_ns.value_or(0) + 10 * second, stop,
      [&](const ConnectOptions& to) { measurement = measure_attached(to, std::nullopt, stop); });
  return {std::move(measurement), {}};
}

}  // namespace

const Capacity::Endpoint& Capacity::busiest() const {
  return *std::ranges::max_element(endpoints, {}, &Endpoint::heaviest_load);
}

double Capacity::headroom() const {
  const double alone = 1 / busiest().heaviest_load();
  return std::min(alone, unpaced_speed.value_or(alone));
}

Capacity measure_capacity(Plan plan, const RunOptions& options, const Backend& backend,
                          Transport transport, const std::atomic<bool>& stop) {
  constexpr double hopeless_headroom = 0.5;
  const std::vector<EndpointPlan> given = plan.endpoints;
  const ScratchFolder folder;
  make_private(plan, folder);

  Capacity capacity;
  capacity.transport = transport_names.at(static_cast<std::size_t>(transport));
  double total_load = 0;
  for (std::size_t i = 0; i < given.size() && !stop; ++i) {
    if (given[i].sensors.empty()) continue;
    const StageLoads loads = time_stages(plan, plan.endpoints[i], backend, transport, stop);
    capacity.endpoints.push_back({given[i].address, loads});
    total_load = std::accumulate(loads.shares.begin(), loads.shares.end(), total_load);
  }
  if (!stop && capacity.headroom() > hopeless_headroom)
    capacity.unpaced_speed = measure_unpaced(plan, options, backend, transport, total_load, stop);
  if (!stop && capacity.headroom() >= 1)
    capacity.trial = try_paced(plan, options, backend, transport, stop);
  if (capacity.trial) capacity.transport = capacity.trial->measurement.transport;
  if (stop) throw std::runtime_error("interrupted before the capacity was known");
  return capacity;
}

}  // namespace hilsense

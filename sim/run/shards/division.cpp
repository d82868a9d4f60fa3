#include "sim/run/shards/division.h"

#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "sim/plan/load.h"
#include "sim/plan/sensor_topics.h"

namespace hilsense {
namespace {

/// How many of one topic's instances each rank takes.
using Portions = std::map<std::uint32_t, std::uint32_t>;

/// A second's work, in the time that one byte of a frame takes. It must be the same on every host,
/// so it is estimated and not measured.
double cost_of(const SensorPlan& sensor) {
  constexpr double frame_cost = 1000;
  constexpr double ray_cost = 20;
  const Program& program = sensor.program;
  double rays = program.traces ? 1.0 * program.count * program.block : 0;
  if (program.rays.exists())
    rays = static_cast<double>(std::max(program.rays.layout.records(), program.rays.layout.rays()));
  return sensor.bytes_per_s() + sensor.schedule.rate_hz() * (frame_cost + ray_cost * rays);
}

std::uint32_t least_loaded(const std::vector<double>& loads) {
  return static_cast<std::uint32_t>(std::ranges::min_element(loads) - loads.begin());
}

/// The load that the ranks below it all reach when `cost` is poured over them.
double level_after(std::vector<double> loads, double cost) {
  std::ranges::sort(loads);
  double level = 0;
  for (std::size_t filled = 1; filled <= loads.size(); ++filled) {
    cost += loads[filled - 1];
    level = cost / static_cast<double>(filled);
    if (filled < loads.size() && level <= loads[filled]) break;
  }
  return level;
}

/// Whole topics go, largest first, to the rank with the least. Large arrays then even that out.
std::vector<Portions> divide(const std::vector<SensorPlan>& sensors, std::vector<double>& loads) {
  std::vector<double> costs(sensors.size());
  std::ranges::transform(sensors, costs.begin(), cost_of);
  const double largest_whole =
      std::accumulate(costs.begin(), costs.end(), 0.0) / static_cast<double>(4 * loads.size());
  std::vector<std::size_t> order(sensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return costs[i]; });

  std::vector<Portions> portions(sensors.size());
  const auto give = [&](std::size_t topic, std::uint32_t rank, std::uint32_t count) {
    portions[topic][rank] += count;
    loads[rank] += costs[topic] * count / sensors[topic].program.count;
  };
  std::vector<std::size_t> arrays;
  double cost_of_arrays = 0;
  for (const std::size_t topic : order) {
    if (sensors[topic].program.count > 1 && costs[topic] > largest_whole) {
      arrays.push_back(topic);
      cost_of_arrays += costs[topic];
    } else {
      give(topic, least_loaded(loads), sensors[topic].program.count);
    }
  }
  const double level = level_after(loads, cost_of_arrays);
  for (const std::size_t topic : arrays) {
    const std::uint32_t instances = sensors[topic].program.count;
    for (std::uint32_t left = instances; left > 0;) {
      const std::uint32_t rank = least_loaded(loads);
      const double room = std::round((level - loads[rank]) / costs[topic] * instances);
      const auto count = static_cast<std::uint32_t>(std::clamp<double>(room, 1, left));
      give(topic, rank, count);
      left -= count;
    }
  }
  return portions;
}

/// For each rank, those of the file's endpoints that it needs one like. Rank 0 keeps the file's
/// own, where subscribers start, and no rank is left without any.
std::vector<std::set<std::size_t>> endpoints_by_rank(const Plan& plan,
                                                     const std::vector<Portions>& portions,
                                                     std::uint32_t ranks) {
  std::vector<std::set<std::size_t>> used(ranks);
  used[0].insert(0);
  for (std::size_t topic = 0; topic < portions.size(); ++topic) {
    for (const auto& portion : portions[topic])
      used[portion.first].insert(plan.sensors[topic].endpoint);
  }
  for (std::set<std::size_t>& endpoints : used) {
    if (endpoints.empty()) endpoints.insert(0);
  }
  return used;
}

/// The parts of a sensor are numbered over all ranks, in the order of their instances.
std::vector<SensorPlan> topics_of(std::uint32_t rank, const std::vector<SensorPlan>& sensors,
                                  const std::vector<Portions>& portions) {
  std::vector<SensorPlan> own;
  std::map<std::string, std::size_t> numbers;
  for (std::size_t topic = 0; topic < sensors.size(); ++topic) {
    const SensorPlan& sensor = sensors[topic];
    std::uint32_t first = sensor.program.first_instance;
    for (const auto& [taker, count] : portions[topic]) {
      const std::size_t number = numbers[sensor.source]++;
      if (taker == rank) own.push_back(part_of(sensor, first, count, number));
      first += count;
    }
  }
  return own;
}

}  // namespace

double keep_share(Plan& plan, const Shard& shard, const std::vector<std::uint32_t>& neighbours) {
  std::vector<double> loads(shard.ranks);
  const std::vector<Portions> portions = divide(plan.sensors, loads);
  const auto used = endpoints_by_rank(plan, portions, shard.ranks);

  std::vector<EndpointPlan> endpoints;
  std::map<std::size_t, std::size_t> places;
  for (const std::size_t index : used[shard.rank]) {
    const bool is_taken = std::any_of(used.begin(), used.begin() + shard.rank,
                                      [&](const auto& others) { return others.contains(index); });
    const std::string& address = plan.endpoints[index].address;
    places[index] = endpoints.size();
    endpoints.push_back(
        {is_taken ? address_beside(address, std::to_string(shard.rank)) : address, {}});
  }
  plan.endpoints = std::move(endpoints);
  plan.undivided = std::move(plan.sensors);
  plan.sensors = topics_of(shard.rank, plan.undivided, portions);
  for (std::size_t i = 0; SensorPlan & sensor : plan.sensors) {
    sensor.endpoint = places.at(sensor.endpoint);
    plan.endpoints[sensor.endpoint].sensors.push_back(i++);
  }
  for (EndpointPlan& endpoint : plan.endpoints)
    endpoint.queue_messages = queue_messages_for(endpoint, plan);

  std::vector<int>& cores = plan.tuning.cores;
  for (const std::uint32_t rank : neighbours) {
    const std::size_t taken = rank < shard.rank ? std::min(2 * used[rank].size(), cores.size()) : 0;
    cores.erase(cores.begin(), cores.begin() + static_cast<std::ptrdiff_t>(taken));
  }
  return loads[shard.rank] / std::accumulate(loads.begin(), loads.end(), 0.0);
}

}  // namespace hilsense

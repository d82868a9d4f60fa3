#include "sim/run/simulation.h"

#include <algorithm>
#include <future>
#include <map>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/run/description.h"

namespace hilsense {
namespace {

const Plan& runnable(const Plan& plan, const RunOptions& options) {
  const std::string needs = " needs a control endpoint: give 'control' or --control";
  if (!plan.control && options.is_lockstep) throw InputError("--lockstep" + needs);
  for (const std::string& name : plan.live_platforms) {
    if (!plan.control && plan.platforms.at(name).plant.empty())
      throw InputError("the live platform " + in_quotes(name) + needs);
  }
  if (!plan.plants.empty() && options.pacer == Pacer::device_sleep)
    throw InputError("--pacer device-sleep follows no clock, and so cannot step a plant");
  if (plan.control && options.pacer == Pacer::device_sleep)
    throw InputError("--pacer device-sleep follows no clock, and so cannot be controlled");
  return plan;
}

Cores background_of(const Plan& plan, const RunOptions& options) {
  const auto is_bulk = [](const SensorPlan& sensor) { return sensor.release.is_bulk(); };
  if (std::ranges::all_of(plan.sensors, is_bulk) || !options.is_paced()) return {};
  return plan_own_cores(plan.tuning.cores).background;
}

/// In lockstep each rank on this host spins for its peers, as it would for one more endpoint.
Tuning tuning_of(const Plan& plan, const RunOptions& options, const Team* team) {
  Tuning tuning = plan.tuning;
  if (team != nullptr && options.is_lockstep)
    tuning.spin_ns =
        spin_for(tuning.spin_ns, (plan.endpoints.size() + 1) * team->ranks_on_this_host().size());
  return tuning;
}

}  // namespace

Endpoint::Settings settings_of(const Plan& plan, const EndpointPlan& endpoint,
                               const Backend& backend) {
  return {{.endpoint = endpoint.address,
           .queue_messages = endpoint.queue_messages,
           .keys = plan.security.covers_publishing ? plan.security.keys : std::nullopt},
          plan.queue_bytes,
          backend.gpu ? std::optional(backend.gpu->index) : std::nullopt};
}

// Scripted sensors are computed ahead and live ones are not, so they cannot share windows. Nor
// should a small live frame wait for a large one.
std::vector<PipelineGroup> pipeline_groups(const SensorGroup& on_endpoint, const Backend& backend) {
  std::map<std::pair<int, bool>, std::vector<std::uint32_t>> kinds;
  for (std::uint32_t i = 0; i < on_endpoint.size(); ++i)
    kinds[{urgency_of(*on_endpoint[i]), backend.keeps_on_cpu(*on_endpoint[i])}].push_back(i);
  std::vector<PipelineGroup> groups;
  groups.reserve(kinds.size());
  for (const auto& [kind, topics] : kinds)
    groups.push_back({kind.second ? Backend{} : backend, topics});
  return groups;
}

Simulation::Simulation(const Plan& plan, const RunOptions& options, const Backend& backend,
                       const std::atomic<bool>& interrupted, Team* team)
    : plan_(runnable(plan, options)),
      run_{.options = options,
           .interrupted = interrupted,
           .endpoints = plan.endpoints.size(),
           .tuning = tuning_of(plan, options, team),
           .background = background_of(plan, options),
           .run_id = team != nullptr ? team->run_id() : unique_id()},
      inputs_(plan),
      broadcast_(run_, team) {
  const bool follows = team != nullptr && team->rank() > 0;
  if (team != nullptr && !follows) replicas_ = std::make_unique<Replicas>(*team, run_, inputs_);
  if (!plan.plants.empty() && !follows) plants_.emplace(inputs_, run_);
  std::vector<v1::EndpointInfo> bound;
  for (const EndpointPlan& endpoint : plan.endpoints) {
    const SensorGroup sensors = sensors_on(plan, endpoint);
    std::vector<ReleaseRule> rules;
    for (const SensorPlan* sensor : sensors) rules.push_back(sensor->release);
    Endpoint& sender = broadcast_.add_endpoint(settings_of(plan, endpoint, backend), rules);
    bound.push_back(sender.info());
    for (const PipelineGroup& group : pipeline_groups(sensors, backend))
      pipelines_.emplace_back(plan, run_, inputs_, group.backend, sender, sensors, group.topics);
  }
  description_ = describe(plan, run_.options, backend, bound);
  const auto lead = [this] { return lead_ns(); };
  if (plan.control && !follows) {
    controller_.emplace(run_, broadcast_, inputs_, lead, replicas_.get());
    description_.set_control_endpoint(server_.emplace(plan, run_, *controller_).endpoint());
  }

  std::vector<std::future<void>> preparing;
  for (Pipeline& pipeline : pipelines_)
    preparing.push_back(std::async(std::launch::async, &Pipeline::prepare, &pipeline));
  for (std::future<void>& pipeline : preparing) pipeline.get();
  if (team != nullptr) team->join(description_, lead_ns(), run_.barrier);
  if (follows) replica_.emplace(*team, run_, broadcast_, inputs_, lead);
}

v1::End Simulation::run() {
  if (replicas_) replicas_->open();
  if (server_) server_->open();
  return broadcast_.run(description_, *this);
}

std::int64_t Simulation::lead_ns() const {
  std::int64_t longest_ns = 0;
  for (const Pipeline& pipeline : pipelines_)
    longest_ns = std::max(longest_ns, pipeline.pacing().lead_ns());
  return longest_ns;
}

void Simulation::start() {
  if (plants_) plants_->start();
  for (Pipeline& pipeline : pipelines_) pipeline.start();
}

void Simulation::stop() {
  if (server_) server_->close();
}

std::uint64_t Simulation::frames_due_before(std::size_t topic, std::int64_t time_ns) const {
  const FrameSchedule& schedule = plan_.sensors[topic].schedule;
  std::int64_t frames = schedule.frames_due_before(time_ns);
  if (run_.options.duration_ns)
    frames = std::min(frames, schedule.frames_begun_before(*run_.options.duration_ns));
  return static_cast<std::uint64_t>(frames);
}

void Simulation::add_stats(v1::Stats& stats) const {
  if (plants_) plants_->add_counts(*stats.mutable_plants());
  for (const Pipeline& pipeline : pipelines_) *stats.add_pacing() = pipeline.pacing();
}

}  // namespace hilsense

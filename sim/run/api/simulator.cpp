#include "hilsense/simulator.h"

#include <future>
#include <mutex>

#include "kernels/host/host_clock.h"
#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/plan/load.h"
#include "sim/run/simulation.h"
#include "sim/wire/address.h"

namespace hilsense {
namespace {

RunOptions run_options_from(const SimulatorOptions& given, const Plan& plan) {
  RunOptions options;
  const auto processor = std::ranges::find(processor_names, lower_case(given.backend));
  if (processor == processor_names.end()) throw InputError("the backend must be auto, cuda or cpu");
  if (given.speed != 0 && !(given.speed >= slowest_speed && given.speed <= fastest_speed))
    throw InputError("the speed must be 0, or from 1e-6 to 1e6");
  if (given.duration && given.duration->count() <= 0)
    throw InputError("the duration must be above zero");
  if (given.wait_for < 0) throw InputError("wait_for must be at least zero");
  options.processor = static_cast<Processor>(processor - processor_names.begin());
  options.speed = given.lockstep ? 0 : given.speed;
  options.is_lockstep = given.lockstep;
  options.wait_for = given.wait_for;
  if (given.duration) options.duration_ns = given.duration->count();
  options.duration_ns = plan.shortened(options.duration_ns);
  return options;
}

Plan plan_from(const std::function<Node()>& load, const SimulatorOptions& options) {
  std::vector<std::string> warnings;
  const WarningHandler keep([&](const std::string& warning) { warnings.push_back(warning); });
  Node document = extended(load());
  for (const std::string& assignment : options.set)
    apply_override(document, assignment, assignment);
  Plan plan = read_plan(document);
  if (document.find("bridges") != nullptr)
    throw InputError(
        "a Simulator starts no 'bridges'; use 'hilsense run', or 'hilsense bridge' beside it");
  plan.warnings.insert(plan.warnings.begin(), warnings.begin(), warnings.end());
  return plan;
}

/// ZeroMQ frees a closed socket's inproc name on another thread, maybe after the next run wants it.
void await_release(const std::string& endpoint) {
  if (!is_inproc(endpoint)) return;
  void* probe = zmq_socket(inproc_context(), ZMQ_PAIR);
  const std::int64_t deadline_ns = host_now_ns() + 5 * second;
  while (zmq_bind(probe, endpoint.c_str()) != 0 && errno == EADDRINUSE &&
         host_now_ns() < deadline_ns)
    sleep_for(millisecond);
  zmq_unbind(probe, endpoint.c_str());
  zmq_close(probe);
}

}  // namespace

struct Simulator::Parts {
  Parts(const std::function<Node()>& load, const SimulatorOptions& given)
      : plan(plan_from(load, given)), warnings(plan.warnings) {
    RunOptions options = run_options_from(given, plan);
    options.warn = [this](const std::string& warning) {
      const std::scoped_lock lock(mutex);
      warnings.push_back(warning);
    };
    simulation.emplace(plan, options, Backend::choose(options), is_stopped);
    description = simulation->description();
    end = std::async(std::launch::async, [this] { return simulation->run(); });
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    is_stopped = true;
    end.wait();
    simulation.reset();
    for (const v1::EndpointInfo& info : description.endpoints()) await_release(info.endpoint());
    await_release(description.control_endpoint());
  }

  const Plan plan;
  std::mutex mutex;
  std::vector<std::string> warnings;
  std::atomic<bool> is_stopped = false;
  std::optional<Simulation> simulation;
  v1::Describe description;
  std::shared_future<v1::End> end;
};

Simulator::Simulator(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Simulator::Simulator(Simulator&& other) noexcept = default;
Simulator& Simulator::operator=(Simulator&& other) noexcept = default;
Simulator::~Simulator() = default;

Simulator Simulator::from_file(const std::filesystem::path& path, const SimulatorOptions& options) {
  return Simulator(std::make_unique<Parts>([&] { return load_yaml(path); }, options));
}

Simulator Simulator::from_text(const std::string& yaml, const SimulatorOptions& options) {
  return Simulator(std::make_unique<Parts>(
      [&] {
        return parse_yaml(yaml, {"the rate file", {}});
      },
      options));
}

const v1::Describe& Simulator::description() const { return parts_->description; }

std::vector<std::string> Simulator::warnings() const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->warnings;
}

void Simulator::stop() { parts_->is_stopped = true; }

v1::End Simulator::wait() {
  const v1::End& end = parts_->end.get();
  if (end.reason() == v1::End::FAILED) throw std::runtime_error(end.error());
  return end;
}

void* inproc_context() { return context_for("inproc://")->handle(); }

}  // namespace hilsense

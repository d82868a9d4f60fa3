#include "sim/cli/rig_run.h"

#include <fmt/core.h>

#include "sim/base/os/stop_signal.h"
#include "sim/cli/shared_options.h"
#include "sim/wire/address.h"

namespace hilsense::cli {

RigRun::RigRun(Rig& rig, RunOptions options, const Settings& settings,
               const std::atomic<bool>& interrupted, Team* team)
    : settings_(settings) {
  Plan& plan = rig.plan;
  if (!plan.control &&
      (settings.is_test || std::ranges::any_of(rig.bridges, &RigBridge::uses_control)))
    plan.control = "ipc://" + (folder_.emplace() / "control").string();
  if (std::optional<ServerKeys>& keys = plan.security.keys;
      keys && (settings.is_test || !rig.bridges.empty())) {
    control_keys_ = {keys->secret, *keys->clients.insert(public_key_of(keys->secret)).first};
    if (plan.security.covers_publishing) connection_.keys = control_keys_;
  }
  if (team != nullptr && team->rank() > 0) rig.bridges.clear();  // they run on rank 0
  for (const RigBridge& bridge : rig.bridges) {
    try {
      running_.emplace_back(bridge);
    } catch (const InputError& problem) {
      throw InputError(bridge.place + ": " + problem.what());
    }
  }
  options.wait_for += std::ssize(running_);
  options.may_start = [this] { return awaited_ == 0; };
  simulation_ =
      std::make_unique<Simulation>(plan, options, choose_backend(options), interrupted, team);
  connection_.endpoint =
      reachable_endpoint(simulation_->description().endpoints(0).endpoint(), "tcp://127.0.0.1:0");
  connection_.timeout_ns = 15 * second;  // since the whole process may have been stalled
}

RigRun::~RigRun() {
  is_cut_short_ = is_over_ = true;
  is_over_.notify_all();
}

ConnectOptions RigRun::control() const {
  return connection_.to_control(simulation_->description().control_endpoint(), control_keys_);
}

std::map<std::string, std::string> RigRun::addresses() const {
  std::map<std::string, std::string> all;
  for (const Running& running : running_) all[running.bridge.name] = running.address;
  return all;
}

std::function<void()> RigRun::hold_start() {
  ++awaited_;
  return [this] { --awaited_; };
}

v1::End RigRun::run() {
  for (Running& running : running_)
    running.thread = std::jthread(&RigRun::serve, this, std::ref(running), hold_start());
  v1::End end = simulation_->run();
  // A bridge may still have a backlog, unless it never got as far as subscribing.
  const auto is_busy = [](const Running& running) { return !running.is_finished; };
  while (std::ranges::any_of(running_, is_busy)) {
    if (stop_signal() || !simulation_->has_started()) is_cut_short_ = true;
    sleep_for(2 * millisecond);
  }
  const std::scoped_lock lock(mutex_);
  if (!first_error_.empty() && end.reason() == v1::End::COMPLETED) end.set_error(first_error_);
  return end;
}

void RigRun::serve(Running& running, const std::function<void()>& on_subscribed) {
  const RigBridge& bridge = running.bridge;
  const auto tell_named = [&](std::string_view line) {
    tell(fmt::format("{}: {}", bridge.name, line));
  };
  const WarningHandler warn([&](const std::string& warning) { tell_named("warning: " + warning); });
  const auto on_finished = [&] {
    running.is_finished = true;
    is_over_.wait(false);
  };
  try {
    bridge.serve({connection_,
                  discover(connection_, is_cut_short_),
                  is_cut_short_,
                  tell_named,
                  [&](std::string_view address) {
                    tell_named(fmt::format("{} on {}", bridge.protocol, address));
                  },
                  bridge.waits_for_peer.value_or(settings_.peer_patience_ns > 0),
                  control_keys_,
                  bridge.is_strict.value_or(settings_.is_test),
                  {bridge.waits_for_peer ? never : settings_.peer_patience_ns, on_subscribed,
                   [&](std::string_view what) {
                     note_failure(fmt::format("the bridge {}: {}", bridge.name, what));
                   },
                   on_finished, [&](std::string_view what) { fail(bridge, what); }, true}},
                 std::move(running.port));
  } catch (const std::exception& problem) {
    if (!is_cut_short_ && !running.is_finished) fail(bridge, problem.what());
  }
  running.is_finished = true;
}

void RigRun::fail(const RigBridge& bridge, std::string_view cause) {
  const std::string what = fmt::format("the bridge {}: {}", bridge.name, cause);
  simulation_->fail(what);
  note_failure(what);
  const std::scoped_lock lock(mutex_);
  if (first_error_.empty()) first_error_ = what;
}

void RigRun::note_failure(const std::string& what) {
  const std::scoped_lock lock(mutex_);
  failures_.push_back(what);
}

std::vector<std::string> RigRun::bridge_failures() const {
  const std::scoped_lock lock(mutex_);
  return failures_;
}

}  // namespace hilsense::cli

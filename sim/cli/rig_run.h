#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "sim/base/os/scratch_folder.h"
#include "sim/cli/rig.h"
#include "sim/run/simulation.h"

namespace hilsense::cli {

/// A simulation, with a thread for each of its bridges. Time zero waits for them all.
class RigRun {
 public:
  struct Settings {
    /// Then it needs a control endpoint, and its bridges are strict unless the file says otherwise.
    bool is_test = false;
    /// How long a bridge waits for its peer, unless the file says whether it should.
    std::int64_t peer_patience_ns = 0;
  };

  /// Opens the ports, and a private control endpoint if one is needed. The rig and the flag must
  /// outlive it.
  RigRun(Rig& rig, RunOptions options, const Settings& settings,
         const std::atomic<bool>& interrupted, Team* team = nullptr);
  RigRun(const RigRun&) = delete;
  RigRun& operator=(const RigRun&) = delete;
  ~RigRun();

  Simulation& simulation() { return *simulation_; }
  /// For clients in this process.
  const ConnectOptions& connection() const { return connection_; }
  ConnectOptions control() const;
  /// Each bridge's name and port.
  std::map<std::string, std::string> addresses() const;

  /// One more client of this process that time zero waits for, until it calls what this gives.
  /// `RunOptions::wait_for` must count it too.
  std::function<void()> hold_start();
  /// Returns once the bridges have finished too. Their ports stay open while this lives. If one
  /// failed only after the run had completed, the end has its `error`.
  v1::End run();
  /// What the bridges lost or failed at, once the run is over.
  std::vector<std::string> bridge_failures() const;

 private:
  struct Running {
    explicit Running(const RigBridge& own) : bridge(own), port(own.open()) {}

    const RigBridge& bridge;
    std::unique_ptr<bridges::Port> port;
    std::string address = port ? port->address() : "";
    std::atomic<bool> is_finished = false;
    std::jthread thread{};
  };

  void serve(Running& running, const std::function<void()>& on_subscribed);
  void fail(const RigBridge& bridge, std::string_view cause);
  void note_failure(const std::string& what);

  Settings settings_;
  std::optional<ScratchFolder> folder_;
  ConnectOptions connection_;
  std::optional<ClientKeys> control_keys_;
  std::atomic<int> awaited_ = 0;
  std::atomic<bool> is_cut_short_ = false;
  std::atomic<bool> is_over_ = false;  // so the ports may close
  mutable std::mutex mutex_;
  std::vector<std::string> failures_;
  std::string first_error_;
  std::unique_ptr<Simulation> simulation_;
  std::deque<Running> running_;
};

}  // namespace hilsense::cli

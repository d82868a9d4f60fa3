// What every bridge does before its first frame and after its last.
#pragma once

#include "kernels/host/host_clock.h"
#include "sim/bridges/line/line.h"
#include "sim/bridges/subscription.h"
#include "sim/client/control_client.h"

namespace hilsense::bridges {

struct Session {
  ConnectOptions connection;
  v1::Describe description;
  const std::atomic<bool>& stop;
  Tell tell;
  Tell give;  // a line of data for scripts
  bool waits_for_peer = false;
  std::optional<ClientKeys> control_keys{};  // which a run may ask for on control alone
  bool is_strict = false;                    // an autopilot's missed answer then fails it

  /// For a bridge that runs beside its simulator. They are called on the bridge's thread.
  struct Host {
    std::int64_t peer_patience_ns = never;  // after which it goes on without one
    std::function<void()> on_subscribed = [] {};
    Tell on_loss = [](std::string_view /*what*/) {};
    std::function<void()> on_finished = [] {};           // while the port is still open
    Tell on_failure = [](std::string_view /*what*/) {};  // before it lets other steppers go on
    bool is_simulator = false;
  };
  Host host{};
  /// Whether the run has yet to begin, as far as is known. `await_peer` keeps it up to date.
  mutable bool is_before_time_zero = !description.has_time_zero_ns();

  /// A run that waits for its subscribers loses nothing to a slow peer either.
  bool is_lossless() const { return description.speed() == 0; }

  /// Of the run's control endpoint.
  ConnectOptions control() const;
  /// Waits for its answer, and throws with the likely cause if there is none.
  void reach(ControlClient& control) const;
  /// For when that endpoint is silent, with the likely cause.
  std::string explain_control(const std::runtime_error& silence) const;

  void announce(const Line& line) const { give(line.port().address()); }
  /// Any further address.
  void announce(std::string_view what, const std::string& address) const {
    host.is_simulator ? tell(std::string(what) + " on " + address) : give(address);
  }
  /// Waits only if asked to. False if the run ends first, and throws if it fails or goes away.
  [[nodiscard]] bool await_peer(const std::function<bool()>& has_peer) const;
  [[nodiscard]] bool await_peer(const Line& line) const {
    return await_peer([&line] { return line.has_peer(); });
  }
  /// Null if the run keeps no journal. Throws with the likely cause if it is silent.
  std::unique_ptr<JournalFollower> follow_faults(
      const std::vector<std::string>& bus_messages = {}) const;
  /// Without a clock, its frames come in the order of their deadlines.
  Subscription subscribe(const std::vector<Source>& sources) const;
  Subscription subscribe(const std::vector<Source>& sources, Subscription::Steps steps) const;
  std::vector<Source> all_topics() const;
  /// Says nothing of a count of zero.
  void tell_count(std::uint64_t count, std::string_view what) const;
  /// The same for messages that were lost, which fails a test.
  void tell_loss(std::uint64_t count, std::string_view what) const;
  /// For an autopilot that has given none. Throws if strict, unless the run was cut short.
  void require_an_answer(const Subscription& subscription) const;
  /// Lets the line empty, and tells what it sent and dropped.
  void finish(Line& line, std::string_view messages) const;
  /// Tells of loss, and throws if the run failed.
  void finish(const Subscription& subscription) const;
};

}  // namespace hilsense::bridges

#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sim/client/control_link.h"

namespace hilsense {

/// Steers a run, and sends it live state.
class ControlClient {
 public:
  /// The connection is of the control endpoint, which a description names.
  explicit ControlClient(ConnectOptions connection);

  /// Waits for the reply for as long as the simulator shows that it is alive. Throws InputError if
  /// it refuses this request or an earlier state, and std::runtime_error if it is silent.
  /// It also throws if `gives_up` says so, which it asks after each tenth of a second.
  /// It gives the request its id.
  v1::Reply call(v1::Request& request, const std::function<bool()>& gives_up = {});
  /// Does not wait. Throws InputError if an earlier state was refused.
  void send(const v1::State& state);
  /// The same for a `stream` or `actuators`.
  void send(const v1::Request& request);
  /// Returns at that time on CLOCK_MONOTONIC, with every thread on the way to the simulator awake.
  void wait_until(std::int64_t host_ns);

 private:
  v1::Reply exchange(v1::Request& request, const std::function<bool()>& gives_up = {});
  void probe();
  void transmit(const v1::Request& request);
  bool receive(v1::Reply& reply, bool waits);
  void move_to_shared();

  std::int64_t spin_ns_;
  ControlLink link_;
  std::optional<v1::SharedOffer> offer_;  // that it has yet to act on
  bool has_asked_for_offer_ = false;
  bool has_states_in_flight_ = false;
  std::uint64_t requests_ = 0;
  std::int64_t sent_ns_ = 0;
};

}  // namespace hilsense

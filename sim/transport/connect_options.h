#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include <zmq.hpp>

#include "sim/base/os/cores.h"
#include "sim/transport/keys.h"

namespace hilsense {

enum class Transport { automatic, shared, socket };
inline constexpr std::array<std::string_view, 3> transport_names{"auto", "shared", "socket"};

/// How to reach a simulator.
struct ConnectOptions {
  std::string endpoint;
  std::int64_t timeout_ns = 5'000'000'000;  // for its first answer, and for any silence after it
  std::optional<ClientKeys> keys{};
  /// How long to poll, and not sleep, when a message is about to come. If absent, it depends on the
  /// cores.
  std::optional<std::int64_t> spin_ns{};
  Transport transport = Transport::automatic;
  bool wants_device = false;  // large arrays are to stay on the GPU
  /// For ZeroMQ's threads. Only our own commands place them: a user's program is left alone.
  CorePlan cores{};

  /// To the control endpoint of the run that this one leads to.
  ConnectOptions to_control(const std::string& described, std::optional<ClientKeys> its_keys) const;
  /// What to throw when the timeout has passed.
  std::runtime_error silence() const;
};

/// Connects with the connection's keys, to `endpoint` if that is given and else to the connection's
/// own.
void connect_to(zmq::socket_t& socket, const ConnectOptions& connection,
                const std::string& endpoint = "");

}  // namespace hilsense

#include "sim/transport/connect_options.h"

#include <fmt/format.h>

#include "sim/base/text/format.h"
#include "sim/transport/zmq/binding.h"
#include "sim/wire/address.h"

namespace hilsense {

ConnectOptions ConnectOptions::to_control(const std::string& described,
                                          std::optional<ClientKeys> its_keys) const {
  ConnectOptions control = *this;
  control.endpoint = reachable_endpoint(described, endpoint);
  control.keys = std::move(its_keys);
  return control;
}

std::runtime_error ConnectOptions::silence() const {
  return std::runtime_error(fmt::format(
      "no simulator answered on {} within {}{}", endpoint, format_duration(timeout_ns),
      keys ? "; it also stays silent if a key is wrong, or if that endpoint takes none" : ""));
}

void connect_to(zmq::socket_t& socket, const ConnectOptions& connection,
                const std::string& endpoint) {
  constexpr int retry_ms = 20;
  socket.set(zmq::sockopt::reconnect_ivl, retry_ms);
  if (connection.keys) {
    socket.set(zmq::sockopt::curve_serverkey, connection.keys->server);
    socket.set(zmq::sockopt::curve_publickey, public_key_of(connection.keys->secret));
    socket.set(zmq::sockopt::curve_secretkey, connection.keys->secret);
  }
  connect_socket(socket, endpoint.empty() ? connection.endpoint : endpoint);
}

}  // namespace hilsense

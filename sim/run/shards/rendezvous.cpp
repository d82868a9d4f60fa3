#include "sim/run/shards/rendezvous.h"

#include <fmt/core.h>
#include <zmq_addon.hpp>

#include "sim/base/errors.h"
#include "sim/transport/zmq/retry.h"
#include "sim/wire/address.h"

namespace hilsense {
namespace {

/// Only the holders of the run's own secret key are ranks. Its `clients` are not.
std::optional<ServerKeys> keys_of(const Team::Terms& terms) {
  if (!terms.secret_key) return std::nullopt;
  return ServerKeys{*terms.secret_key, {public_key_of(*terms.secret_key)}};
}

std::string sender_of(const zmq::message_t& message, const std::string& meeting) {
  const char* host = zmq_msg_gets(message.handle(), "Peer-Address");
  if (host == nullptr || is_local(meeting)) return meeting;
  return meeting.starts_with("tcp://[") ? fmt::format("tcp://[{}]:0", host)
                                        : fmt::format("tcp://{}:0", host);
}

}  // namespace

Rendezvous::Rendezvous(const Team::Terms& terms)
    : bound_(zmq::socket_type::router, terms.meeting.endpoint, keys_of(terms),
             [](zmq::socket_t& socket) {
               Team::configure(socket);
               socket.set(zmq::sockopt::router_mandatory, true);
             }),
      orders_(zmq::socket_type::xpub, address_beside(endpoint(), "orders"), keys_of(terms),
              Team::configure),
      reports_(zmq::socket_type::pull, address_beside(endpoint(), "reports"), keys_of(terms),
               Team::configure) {}

std::optional<Rendezvous::Arrival> Rendezvous::receive() {
  std::vector<zmq::message_t> parts;
  const auto receive_parts = [&] {
    parts.clear();
    return zmq::recv_multipart(bound_.socket(), std::back_inserter(parts),
                               zmq::recv_flags::dontwait);
  };
  for (v1::RankReport report; despite_signals(receive_parts);) {
    if (parts.size() == 2 && report.ParseFromString(parts[1].to_string()))
      return Arrival{parts[0].to_string(), sender_of(parts[1], endpoint()), std::move(report)};
  }
  return std::nullopt;
}

bool Rendezvous::send(const std::string& route, v1::RankOrder order) {
  order.set_sent_unix_ns(unix_now_ns());
  const std::string bytes = order.SerializeAsString();
  const std::array parts{zmq::buffer(route), zmq::buffer(bytes)};
  try {
    despite_signals([&] { return zmq::send_multipart(bound_.socket(), parts); });
    return true;
  } catch (const zmq::error_t&) {
    return false;
  }
}

void Rendezvous::turn_away(const std::string& route, const std::exception& problem) {
  v1::RankOrder order;
  order.set_error(problem.what());
  order.set_is_bad_input(dynamic_cast<const InputError*>(&problem) != nullptr);
  if (!route.empty()) send(route, order);
}

}  // namespace hilsense

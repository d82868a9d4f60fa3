#include "sim/client/socket_receiver.h"

#include <algorithm>

#include "kernels/host/spin.h"
#include "sim/base/errors.h"
#include "sim/transport/zmq/binding.h"
#include "sim/transport/zmq/retry.h"
#include "sim/wire/address.h"
#include "sim/wire/topics.h"
#include "sim/wire/version.h"

namespace hilsense {
namespace {

// One for each endpoint, so that large frames from one do not hold up small ones from another.
constexpr int most_io_threads = 16;

zmq::socket_t make_socket(zmq::context_t& context) {
  constexpr int patience_ms = 100;

  zmq::socket_t socket(context, zmq::socket_type::sub);
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::rcvtimeo, patience_ms);

  socket.set(zmq::sockopt::sndhwm, 0);  // or subscriptions beyond the thousandth are dropped
  return socket;
}

/// False after a timeout, and for a message that does not have two parts.
bool receive_pair(zmq::socket_t& socket, std::string& topic, zmq::message_t& body,
                  zmq::recv_flags flags = zmq::recv_flags::none) {
  const auto receive_part = [&] {
    return despite_signals([&] { return socket.recv(body, flags); }).has_value();
  };
  if (!receive_part()) return false;
  topic = body.to_string_view();
  int parts = 1;
  while (body.more() && receive_part()) ++parts;
  return parts == 2;
}

}  // namespace

v1::Describe discover(const ConnectOptions& connection, const std::atomic<bool>& stop) {
  const auto context = context_for(connection.endpoint);
  zmq::socket_t socket = make_socket(*context);
  socket.set(zmq::sockopt::subscribe, topics::describe);
  connect_to(socket, connection);
  std::string topic;
  zmq::message_t body;
  v1::Describe description;
  for (const std::int64_t began_ns = host_now_ns();
       host_now_ns() - began_ns < connection.timeout_ns;) {
    if (stop) throw std::runtime_error("interrupted while waiting for " + connection.endpoint);
    if (!receive_pair(socket, topic, body) || !description.ParseFromString(body.to_string()))
      continue;
    if (description.format_version() > wire_format_version)
      throw InputError(connection.endpoint + " has a newer wire format than this release reads");
    return description;
  }
  throw connection.silence();
}

SocketReceiver::SocketReceiver(const ConnectOptions& connection, const v1::Describe& description,
                               std::set<std::string> from, const Settings& settings)
    : Receiver(std::move(from)),
      indices_{{std::string(topics::describe), -1},
               {std::string(topics::stats), -1},
               {std::string(topics::end), -1}},
      spin_ns_(settings.spin_ns),
      context_(context_for(connection.endpoint,
                           std::min(static_cast<int>(endpoints.size()), most_io_threads))),
      io_core_(endpoints.size() == 1 && !settings.makes_way && !is_inproc(connection.endpoint)
                   ? spin_ns_
                   : 0,
               connection.cores.punctual) {
  const OnCores out_of_the_way(settings.makes_way ? connection.cores.background : Cores{});
  socket_ = io_core_.host([this] { return make_socket(*context_); });
  const int io_threads = context_->get(zmq::ctxopt::io_threads);
  for (int connections = 0; const v1::EndpointInfo& info : description.endpoints()) {
    if (!endpoints.contains(info.endpoint())) continue;
    // Buffers as much as the publisher does, and no more.
    socket_.set(zmq::sockopt::rcvhwm,
                static_cast<int>(std::clamp(info.queue_messages(), 1U, 1U << 30)));
    // Left to itself, ZeroMQ gives connections that are made together to the same thread.
    socket_.set(zmq::sockopt::affinity, std::uint64_t{1} << connections++ % io_threads);
    const bool is_first = info.endpoint() == description.endpoint();
    connect_to(socket_, connection,
               is_first ? "" : reachable_endpoint(info.endpoint(), connection.endpoint));
  }
  // Subscriptions made after connecting arrive in order, which the start barrier relies on.
  for (const std::string& prefix : settings.first_subscriptions)
    socket_.set(zmq::sockopt::subscribe, prefix);
  for (const Topic& topic : settings.topics) {
    indices_[topic.name] = topic.index;
    socket_.set(zmq::sockopt::subscribe, topic.name);
  }
  if (!settings.last_subscription.empty())
    socket_.set(zmq::sockopt::subscribe, settings.last_subscription);
}

bool SocketReceiver::take(Delivery& delivery) {
  zmq::message_t body;
  for (std::string topic; receive_pair(socket_, topic, body, zmq::recv_flags::dontwait);) {
    heard_ns_ = host_now_ns();
    const auto found = indices_.find(topic);
    if (found == indices_.end()) continue;
    auto owner = std::make_shared<zmq::message_t>(std::move(body));
    delivery.bytes = {owner->data<std::byte>(), owner->size()};
    delivery.owner = std::move(owner);
    delivery.received_ns = heard_ns_;
    std::tie(delivery.topic, delivery.topic_index) = *found;
    return true;
  }
  return false;
}

bool SocketReceiver::is_expecting(std::int64_t now_ns) {
  if (now_ns - heard_ns_ >= spin_ns_) return false;
  io_core_.keep_until(heard_ns_ + spin_ns_);
  yield_core();  // in case it shares its core with the I/O thread
  return true;
}

int SocketReceiver::fall_asleep(std::int64_t& until_ns) {
  if ((despite_signals([&] { return socket_.get(zmq::sockopt::events); }) & ZMQ_POLLIN) != 0)
    until_ns = 0;
  return socket_.get(zmq::sockopt::fd);
}

}  // namespace hilsense

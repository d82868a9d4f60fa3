#include "sim/client/control_link.h"

#include <array>

#include "sim/base/errors.h"
#include "sim/base/os/wait.h"
#include "sim/base/text/format.h"
#include "sim/client/entry.h"
#include "sim/transport/zmq/binding.h"
#include "sim/transport/zmq/retry.h"
#include "sim/wire/address.h"

namespace hilsense {
namespace {

constexpr int reply_patience_ms = 100;

}  // namespace

ControlLink::ControlLink(ConnectOptions connection, std::int64_t spin_ns)
    : connection_(std::move(connection)),
      spin_ns_(spin_ns),
      io_core_(is_inproc(connection_.endpoint) || connection_.transport != Transport::socket
                   ? 0
                   : spin_ns_,
               connection_.cores.punctual),
      context_(context_for(connection_.endpoint)),
      socket_(io_core_.host([this] { return zmq::socket_t(*context_, zmq::socket_type::dealer); })),
      wants_offer_(connection_.transport != Transport::socket) {
  socket_.set(zmq::sockopt::rcvtimeo, reply_patience_ms);
  socket_.set(zmq::sockopt::sndtimeo, static_cast<int>(std::min<std::int64_t>(
                                          connection_.timeout_ns / millisecond, INT32_MAX)));
  socket_.set(zmq::sockopt::linger, reply_patience_ms);
  socket_.set(zmq::sockopt::sndhwm, 64);  // a state that waits longer is of no use
  connect_to(socket_, connection_);
}

void ControlLink::accept(const v1::SharedOffer& offer) {
  channel_ = enter_shared<shared::Channel>(connection_, offer);
  wants_offer_ = false;
}

void ControlLink::transmit(const v1::Request& request) {
  constexpr std::int64_t check_interval_ns = 10 * millisecond;
  // A large state goes straight into the channel, with no copy kept for a simulator that restarts.
  const bool is_streamed =
      channel_ && request.has_state() && request.ByteSizeLong() >= shared::Channel::large_bytes;
  request_.clear();
  if (!is_streamed) request.SerializeToString(&request_);
  if (!channel_) return send_by_socket();
  const std::size_t bytes = is_streamed ? request.GetCachedSize() : request_.size();
  if (bytes > channel_->capacity())
    throw InputError("the request takes " + format_bytes(bytes) + ", far over the limit");
  for (std::int64_t since_ns = never;
       !(is_streamed ? channel_->send(request)
                     : channel_->send(std::as_bytes(std::span(request_))));
       sleep_for(100 * microsecond)) {
    since_ns = std::min(since_ns, host_now_ns());
    if (has_hung_up()) return;
    if (host_now_ns() - since_ns > connection_.timeout_ns) throw connection_.silence();
  }
  if (host_now_ns() - checked_ns_ > check_interval_ns) has_hung_up();
}

void ControlLink::send_by_socket() {
  if (!despite_signals([&] { return socket_.send(zmq::buffer(request_), zmq::send_flags::none); }))
    throw connection_.silence();
  io_core_.keep_until(host_now_ns() + spin_ns_ / 4);
}

/// If so, the latest request goes by the socket, unless that simulator took it.
bool ControlLink::has_hung_up() {
  checked_ns_ = host_now_ns();
  if (shared::take_rings(channel_->socket()) || !channel_->is_empty()) return false;
  wants_offer_ = true;
  if (!std::exchange(channel_, nullptr)->is_read()) send_by_socket();
  return true;
}

void ControlLink::rouse(std::int64_t host_ns) {
  if (channel_) {
    if (channel_->is_read()) channel_->send(std::span<const std::byte>());
    return;
  }
  despite_signals([&] { return socket_.send(zmq::message_t(), zmq::send_flags::dontwait); });
  io_core_.keep_until(host_ns + spin_ns_ / 4);
}

bool ControlLink::receive(v1::Reply& reply, bool waits) {
  if (!channel_) {
    const auto flags = waits ? zmq::recv_flags::none : zmq::recv_flags::dontwait;
    zmq::message_t message;
    return despite_signals([&] { return socket_.recv(message, flags); }) &&
           reply.ParseFromArray(message.data(), static_cast<int>(message.size()));
  }
  if (waits) {
    std::array watched{pollfd{channel_->socket().get(), POLLIN, 0}};
    channel_->set_asleep(true);
    if (channel_->is_empty())
      wait_for_any(watched, host_now_ns() + reply_patience_ms * millisecond);
    channel_->set_asleep(false);
    const bool was_taken = channel_->is_read();
    if (watched[0].revents != 0 && has_hung_up()) {
      if (!was_taken) return false;
      throw std::runtime_error("no simulator answered on " + connection_.endpoint +
                               ": it has gone");
    }
  }
  return channel_->receive(reply_) && reply.ParseFromString(reply_);
}

}  // namespace hilsense

#pragma once

#include <optional>

#include <zmq.hpp>

#include "models/core/constants.h"
#include "sim/transport/zmq/retry.h"

namespace hilsense {

/// On a socket between ranks, which neither waits nor drops. Gives the message's size.
template <class Message>
std::size_t send_now(zmq::socket_t& socket, const Message& message) {
  const std::size_t size = message.ByteSizeLong();
  zmq::message_t bytes(size);
  message.SerializeWithCachedSizesToArray(bytes.data<std::uint8_t>());
  despite_signals([&] { return socket.send(bytes, zmq::send_flags::dontwait); });
  return size;
}

template <class Message>
std::optional<Message> receive_within(zmq::socket_t& socket, std::int64_t wait_ns) {
  socket.set(zmq::sockopt::rcvtimeo, static_cast<int>(wait_ns / millisecond));
  zmq::message_t bytes;
  Message message;
  if (despite_signals([&] { return socket.recv(bytes); }) &&
      message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return message;
  return std::nullopt;
}

}  // namespace hilsense

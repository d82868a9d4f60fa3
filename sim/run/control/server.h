#pragma once

#include <atomic>
#include <thread>

#include <zmq.hpp>

#include "sim/run/control/controller.h"
#include "sim/transport/shared/channel_server.h"
#include "sim/transport/zmq/bound_socket.h"

namespace hilsense {

/// The control endpoint: its socket, its channels in shared memory, and the thread that hands
/// requests to the controller.
class ControlServer {
 public:
  /// Binds the plan's `control`.
  ControlServer(const Plan& plan, RunState& run, Controller& controller);
  ControlServer(const ControlServer&) = delete;
  ControlServer& operator=(const ControlServer&) = delete;
  ~ControlServer() { close(); }

  const std::string& endpoint() const { return bound_.endpoint(); }
  void open();
  /// Answers what still waits, and ends the thread.
  void close();

 private:
  void serve();
  bool take_from_channel();
  bool take_from_socket();
  void wait(std::int64_t until_ns);
  void handle(std::span<const std::byte> body, bool is_always_answered, Controller::Answer reply);
  /// Of `request_`. A state or a stream gets a reply only if it is refused, or
  /// `is_always_answered`.
  void submit(bool is_always_answered, Controller::Answer reply);

  RunState& run_;
  Controller& controller_;
  std::size_t largest_request_bytes_;
  AwakeCore io_core_;
  BoundSocket bound_;
  std::optional<shared::ChannelServer> channels_;
  std::string body_;
  v1::Request request_;
  std::atomic<bool> is_closing_ = false;
  std::jthread serving_;
};

}  // namespace hilsense

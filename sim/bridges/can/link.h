#pragma once

#include "sim/bridges/can/receiver.h"
#include "sim/bridges/can/slcan.h"

namespace hilsense::bridges::can {

/// Frames to and from a peer, over SocketCAN or slcan.
class Link {
 public:
  /// On a serial port the bridge is an adapter's host. On any other it is the adapter.
  enum class Kind { socket_can, slcan_host, slcan_adapter };

  /// An interface such as can0, or slcan:PORT. Both throw InputError.
  static Kind kind_of(const std::string& address);
  static std::unique_ptr<Port> open(const std::string& address, int baud, const Bus& bus);

  Link(Kind kind, std::unique_ptr<Port> port, const Bus& bus, const Session& session);

  /// Gives its address, and waits for the peer if the session asks. False if the run ends first.
  [[nodiscard]] bool begin();
  void send(const Frame& frame);
  void finish();

 private:
  void take(ByteSpan bytes);
  void obey(char command);

  Kind kind_;
  const Session& session_;
  Bytes setup_;
  Receiver receiver_;
  SlcanParser parser_;
  bool is_set_up_ = false;
  std::atomic<bool> is_closed_ = false;  // by the host's command
  std::atomic<bool> has_spoken_ = false;
  std::uint64_t unheard_ = 0;
  Line line_;
};

}  // namespace hilsense::bridges::can

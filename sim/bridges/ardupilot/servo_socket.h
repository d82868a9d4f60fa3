#pragma once

#include <sys/socket.h>

#include "sim/bridges/autopilot/controls.h"
#include "sim/bridges/session.h"

namespace hilsense::bridges::ardupilot {

/// Where ArduPilot's JSON back end sends its servo outputs, and waits for a state in reply. It
/// numbers each packet, sends it again if no reply comes, and counts from zero when it restarts.
class ServoSocket {
 public:
  ServoSocket(Port& port, const Session& session) : socket_(port.meet_peer()), session_(session) {}

  bool has_packet(std::int64_t patience_ns = 0) const;
  /// The outputs of a new frame, if they come in time.
  std::optional<Controls> receive(std::int64_t patience_ns);
  void reply(std::string state);

  bool has_been_heard() const { return frame_.has_value(); }
  void tell_counts() const;

 private:
  std::optional<Controls> read_packet();
  void send_reply();

  Descriptor socket_;
  const Session& session_;
  sockaddr_storage peer_{};
  socklen_t peer_bytes_ = 0;
  std::optional<std::uint32_t> frame_;
  std::string reply_;  // to that frame, once there is one
  std::uint64_t replies_ = 0;
  std::uint64_t repeats_ = 0;
  std::uint64_t missed_ = 0;
  std::uint64_t restarts_ = 0;
  std::uint64_t unreadable_ = 0;
};

}  // namespace hilsense::bridges::ardupilot

// Where a bridge meets its peer: a socket, a pseudo-terminal or a serial port.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sim/base/os/descriptor.h"

namespace hilsense::bridges {

class Port {
 public:
  enum class Kind { tcp, datagram, terminal };

  Port(Kind kind, std::string address) : kind_(kind), address_(std::move(address)) {}
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;

  Kind kind() const { return kind_; }
  /// What the peer opens, connects to or listens on.
  const std::string& address() const { return address_; }

  /// A non-blocking descriptor that leads to a peer, if there is one now.
  virtual Descriptor meet_peer() = 0;
  /// Becomes readable when a peer comes. Negative if the only way to know is to try.
  virtual int doorbell() const { return -1; }
  /// Forgets whatever the last peer left unread.
  virtual void forget_peer() {}
  /// Whether closing now would take bytes from the peer that it has not read yet.
  virtual bool holds_unread_bytes() const { return false; }
  /// Messages from the peer that were lost because they were not read in time.
  virtual std::uint64_t overflows() const { return 0; }
  /// False if the port has no such rate.
  virtual bool supports_baud(int baud) const { return baud > 0; }
  virtual void set_baud(int /*peer*/, int /*baud*/) {}

 private:
  Kind kind_;
  std::string address_;
};

inline constexpr int lowest_baud = 300;
inline constexpr int highest_baud = 4'000'000;

/// tcp://HOST:PORT listens, udp://HOST:PORT sends there, `pty` or pty:LINK makes a pseudo-terminal,
/// and a path is a serial port. These all throw InputError with the cause.
std::unique_ptr<Port> open_port(const std::string& address, int baud);
Port::Kind kind_of_port(std::string_view address);

std::unique_ptr<Port> open_socket_port(const std::string& address, bool udp_listens = false);
std::unique_ptr<Port> open_pseudo_terminal(const std::string& link);
std::unique_ptr<Port> open_serial_port(const std::string& path, int baud);

}  // namespace hilsense::bridges

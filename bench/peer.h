#pragma once

#include <array>
#include <string>
#include <system_error>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "kernels/host/host_clock.h"
#include "sim/base/os/descriptor.h"
#include "sim/bridges/bytes.h"

namespace hilsense::bench {

/// A bridge's peer, on loopback.
class Peer {
 public:
  explicit Peer(bool is_udp) : socket_(socket(AF_INET, is_udp ? SOCK_DGRAM : SOCK_STREAM, 0)) {
    constexpr timeval patience{0, 200'000};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    constexpr int on = 1;
    if (!is_udp) setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    address_.sin_family = AF_INET;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  }

  std::string bind_any_port() {
    socklen_t size = sizeof address_;
    check(bind(socket_.get(), address(), size));
    check(getsockname(socket_.get(), address(), &size));
    return fmt::format("127.0.0.1:{}", ntohs(address_.sin_port));
  }

  /// Another such peer may then connect to it. `accept_one` makes it that one's other end.
  void listen_for_one() { check(listen(socket_.get(), 1)); }
  void accept_one() { socket_ = Descriptor(accept(socket_.get(), nullptr, nullptr)); }

  void connect_to(const std::string& endpoint) {
    address_.sin_port =
        htons(static_cast<std::uint16_t>(std::stoi(endpoint.substr(endpoint.rfind(':') + 1))));
    check(connect(socket_.get(), address(), sizeof address_));
  }

  void send(bridges::ByteSpan bytes) {
    ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  /// Empty after a silence, or at the end.
  bridges::ByteSpan receive(bool polls) {
    const std::int64_t deadline_ns = host_now_ns() + 200 * millisecond;
    ssize_t size = 0;
    do {
      size = recv(socket_.get(), buffer_.data(), buffer_.size(), polls ? MSG_DONTWAIT : 0);
    } while (size < 0 && polls && host_now_ns() < deadline_ns);
    return {buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
  }

 private:
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }
  static void check(int result) {
    if (result != 0) throw std::system_error(errno, std::generic_category(), "the bridge's peer");
  }

  Descriptor socket_;
  sockaddr_in address_{};
  std::array<std::uint8_t, 4096> buffer_{};
};

}  // namespace hilsense::bench

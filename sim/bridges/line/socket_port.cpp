#include <array>
#include <cstring>

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/line/port.h"

namespace hilsense::bridges {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

void set_option(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

/// One peer at a time, as on a wire. The next one waits its turn.
class TcpPort : public Port {
 public:
  TcpPort(std::string address, Descriptor listener)
      : Port(Kind::tcp, std::move(address)), listener_(std::move(listener)) {}

  Descriptor meet_peer() override {
    constexpr int buffer_bytes = 64 << 10;  // left to grow, it would hold minutes of stale data
    Descriptor peer(accept4(listener_.get(), nullptr, nullptr, socket_flags));
    if (!peer.is_open()) return peer;
    set_option(peer, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(peer, SOL_SOCKET, SO_SNDBUF, buffer_bytes);
    return peer;
  }

  int doorbell() const override { return listener_.get(); }

 private:
  Descriptor listener_;
};

/// If its socket is connected, it hears only the address that it sends to.
class UdpPort : public Port {
 public:
  UdpPort(std::string address, Descriptor socket)
      : Port(Kind::datagram, std::move(address)), socket_(std::move(socket)) {}

  Descriptor meet_peer() override { return Descriptor(dup(socket_.get())); }

 private:
  Descriptor socket_;
};

using Resolved = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Resolved resolve(const std::string& address, bool is_tcp, bool listens) {
  const std::string place = address.substr(std::strlen("tcp://"));
  const std::size_t colon = place.rfind(':');
  std::string host = place.substr(0, colon);
  std::string port = colon == std::string::npos ? "" : place.substr(colon + 1);
  if (listens && port == "*") port = "0";
  const bool is_digits = port.find_first_not_of("0123456789") == std::string::npos;
  const double number = is_digits ? to_number(port).value_or(-1) : -1;
  if (host.empty() || number < (listens ? 0 : 1) || number > 65535)
    throw InputError(in_quotes(address) + " must end in a host and a port up to 65535");
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (lower_case(host) == "localhost") host = "127.0.0.1";
  if (listens && host == "*") host = "0.0.0.0";

  addrinfo hints{};
  hints.ai_socktype = is_tcp ? SOCK_STREAM : SOCK_DGRAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found); error != 0)
    throw InputError(fmt::format("cannot find {}: {}", in_quotes(host), gai_strerror(error)));
  return {found, freeaddrinfo};
}

std::string bound_address(const Descriptor& listener, std::string_view scheme) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getsockname(listener.get(), address, &size);
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return storage.ss_family == AF_INET6
             ? fmt::format("{}://[{}]:{}", scheme, host.data(), port.data())
             : fmt::format("{}://{}:{}", scheme, host.data(), port.data());
}

}  // namespace

std::unique_ptr<Port> open_socket_port(const std::string& address, bool udp_listens) {
  const bool is_tcp = kind_of_port(address) == Port::Kind::tcp;
  const bool listens = is_tcp || udp_listens;
  const Resolved place = resolve(address, is_tcp, listens);
  Descriptor own(socket(place->ai_family, place->ai_socktype | socket_flags, 0));
  set_option(own, SOL_SOCKET, is_tcp ? SO_REUSEADDR : SO_BROADCAST, 1);
  if (!listens && connect(own.get(), place->ai_addr, place->ai_addrlen) == 0)
    return std::make_unique<UdpPort>(address, std::move(own));
  if (listens && bind(own.get(), place->ai_addr, place->ai_addrlen) == 0) {
    std::string bound = bound_address(own, is_tcp ? "tcp" : "udp");
    if (!is_tcp) return std::make_unique<UdpPort>(std::move(bound), std::move(own));
    if (listen(own.get(), 4) == 0)
      return std::make_unique<TcpPort>(std::move(bound), std::move(own));
  }
  const char* cause = errno == EADDRINUSE ? "another program is using it" : std::strerror(errno);
  throw InputError(fmt::format("cannot {} {}: {}", listens ? "listen on" : "send to",
                               printable(address), cause));
}

}  // namespace hilsense::bridges

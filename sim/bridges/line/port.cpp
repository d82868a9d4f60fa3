#include "sim/bridges/line/port.h"

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"

namespace hilsense::bridges {

Port::Kind kind_of_port(std::string_view address) {
  const std::string lower = lower_case(address);
  if (lower.starts_with("tcp://")) return Port::Kind::tcp;
  if (lower.starts_with("udp://")) return Port::Kind::datagram;
  const bool is_path =
      lower.find('/') != std::string::npos && lower.find("://") == std::string::npos;
  if (lower == "pty" || lower.starts_with("pty:") || is_path) return Port::Kind::terminal;
  throw InputError(in_quotes(address) +
                   " is not a port; expected tcp://HOST:PORT, udp://HOST:PORT, pty, pty:LINK or "
                   "the path of a serial device");
}

std::unique_ptr<Port> open_port(const std::string& address, int baud) {
  constexpr std::string_view linked = "pty:";
  if (kind_of_port(address) != Port::Kind::terminal) return open_socket_port(address);
  if (lower_case(address) == "pty") return open_pseudo_terminal("");
  if (lower_case(address).starts_with(linked))
    return open_pseudo_terminal(address.substr(linked.size()));
  return open_serial_port(address, baud);
}

}  // namespace hilsense::bridges

#include "sim/bridges/can/socket_can.h"

#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/can.h>
#include <linux/can/raw.h>
#include <linux/sock_diag.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"

namespace hilsense::bridges::can {
namespace {

class Interface final : public Port {
 public:
  Interface(const std::string& name, bool needs_fd)
      : Port(Kind::datagram, name),
        socket_(socket(PF_CAN, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, CAN_RAW)) {
    const auto refuse = [&](std::string_view cause) {
      return InputError(fmt::format("cannot use the CAN interface {}: {}", in_quotes(name), cause));
    };
    if (!socket_.is_open()) throw refuse("this kernel has no SocketCAN; slcan:pty needs none");
    ifreq request{};
    name.copy(request.ifr_name, IFNAMSIZ - 1);
    sockaddr_can address{};
    address.can_family = AF_CAN;
    address.can_ifindex = static_cast<int>(if_nametoindex(name.c_str()));
    if (address.can_ifindex == 0 ||
        bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
      throw refuse("there is none of that name");
    if (ioctl(socket_.get(), SIOCGIFFLAGS, &request) == 0 && (request.ifr_flags & IFF_UP) == 0)
      throw refuse("it is down");
    if (needs_fd && ioctl(socket_.get(), SIOCGIFMTU, &request) == 0 &&
        request.ifr_mtu < int{CANFD_MTU})
      throw refuse("it is not set up for CAN FD, which a message needs");
    const int on = 1;
    setsockopt(socket_.get(), SOL_CAN_RAW, CAN_RAW_FD_FRAMES, &on, sizeof on);
  }

  Descriptor meet_peer() override { return Descriptor(fcntl(socket_.get(), F_DUPFD_CLOEXEC, 0)); }

  std::uint64_t overflows() const override {
    std::array<std::uint32_t, SK_MEMINFO_VARS> figures{};
    socklen_t size = sizeof figures;
    getsockopt(socket_.get(), SOL_SOCKET, SO_MEMINFO, figures.data(), &size);
    return figures[SK_MEMINFO_DROPS];
  }

 private:
  Descriptor socket_;
};

}  // namespace

std::unique_ptr<Port> open_interface(const std::string& name, bool needs_fd) {
  return std::make_unique<Interface>(name, needs_fd);
}

Bytes datagram_of(const Frame& frame) {
  canfd_frame raw{};
  raw.can_id = frame.id | (frame.is_extended ? CAN_EFF_FLAG : 0);
  raw.len = frame.bytes;
  raw.flags = frame.switches_rate ? CANFD_BRS : 0;
  std::ranges::copy(frame.data, raw.data);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(&raw);
  return {bytes, bytes + (frame.is_fd ? CANFD_MTU : CAN_MTU)};
}

std::optional<Frame> frame_of(ByteSpan datagram) {
  canfd_frame raw{};
  std::memcpy(&raw, datagram.data(), std::min(datagram.size(), sizeof raw));
  if ((raw.can_id & (CAN_RTR_FLAG | CAN_ERR_FLAG)) != 0) return std::nullopt;
  Frame frame{raw.can_id & CAN_EFF_MASK, (raw.can_id & CAN_EFF_FLAG) != 0,
              datagram.size() == CANFD_MTU, false, std::min(raw.len, lengths.back())};
  std::ranges::copy(raw.data, frame.data.begin());
  return frame;
}

}  // namespace hilsense::bridges::can

#include "sim/bridges/can/link.h"

#include "kernels/host/host_clock.h"
#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/can/socket_can.h"

namespace hilsense::bridges::can {
namespace {

constexpr std::string_view slcan_prefix = "slcan:";

}  // namespace

Link::Kind Link::kind_of(const std::string& address) {
  const std::string lower = lower_case(address);
  if (lower.starts_with(slcan_prefix)) {
    const std::string port = lower.substr(slcan_prefix.size());
    const bool is_own =
        kind_of_port(port) != Port::Kind::terminal || port == "pty" || port.starts_with("pty:");
    return is_own ? Kind::slcan_adapter : Kind::slcan_host;
  }
  if (lower != "pty" && address.find_first_of(":/") == npos) return Kind::socket_can;
  throw InputError("--to: expected an interface such as can0, or a port as in slcan:" +
                   printable(address));
}

std::unique_ptr<Port> Link::open(const std::string& address, int baud, const Bus& bus) {
  if (kind_of(address) != Kind::socket_can)
    return open_port(address.substr(slcan_prefix.size()), baud);
  return open_interface(address, std::ranges::any_of(bus.sent, [](const SentMessage& sent) {
                          return sent.message->is_fd;
                        }));
}

Link::Link(Kind kind, std::unique_ptr<Port> port, const Bus& bus, const Session& session)
    : kind_(kind),
      session_(session),
      setup_(kind == Kind::slcan_host ? slcan_setup(bus.bitrates) : Bytes{}),
      receiver_(bus, session),
      line_(std::move(port), {.is_lossless = session.is_lossless()}, session.stop, session.tell) {}

bool Link::begin() {
  const auto set_up = [this] {
    if (!setup_.empty() && line_.has_peer() && !std::exchange(is_set_up_, true))
      line_.reply(setup_);
    if (is_set_up_) has_spoken_ = true;
  };
  line_.open({[this](ByteSpan bytes) { take(bytes); },
              [this] {
                parser_.reset();
                is_set_up_ = false;
                is_closed_ = false;
              },
              set_up});
  session_.announce(line_);
  if (!session_.await_peer(line_)) return false;
  // A host takes a while to open the channel, and discards what comes before. One may never do so.
  const bool waits =
      kind_ == Kind::slcan_host || (kind_ == Kind::slcan_adapter && session_.waits_for_peer);
  for (const std::int64_t until_ns = host_now_ns() + 3 * second;
       waits && !has_spoken_ && line_.has_peer() && !session_.stop && host_now_ns() < until_ns;)
    sleep_for(millisecond);
  return true;
}

void Link::take(ByteSpan bytes) {
  const auto on_frame = [this](const Frame& frame) {
    has_spoken_ = true;
    receiver_.take(frame);
  };
  if (kind_ != Kind::socket_can)
    return parser_.feed(bytes, on_frame, [this](char command) { obey(command); });
  if (const std::optional<Frame> frame = frame_of(bytes)) on_frame(*frame);
}

void Link::obey(char command) {
  if (kind_ != Kind::slcan_adapter || command == 'r' || command == 'R') return;
  const bool opens = command == 'O' || command == 'L';
  const std::string_view answer = command == 'V'   ? "V0101\r"
                                  : command == 'N' ? "NHIL0\r"
                                  : command == 'F' ? "F00\r"
                                                   : "\r";
  line_.reply({answer.begin(), answer.end()});
  if (opens || command == 'C') is_closed_ = !opens;
  if (opens) has_spoken_ = true;
}

void Link::send(const Frame& frame) {
  if (is_closed_) {
    ++unheard_;
  } else {
    line_.send(kind_ == Kind::socket_can ? datagram_of(frame) : slcan_line(frame));
  }
}

void Link::finish() {
  receiver_.close();
  session_.finish(line_, kind_ == Kind::socket_can ? "frames" : "frames and slcan replies");
  session_.tell_count(unheard_, "frames were dropped while the peer had the channel closed");
  receiver_.tell_counts();
  session_.tell_loss(parser_.malformed(), "lines from the peer were malformed frames");
  session_.tell_loss(line_.port().overflows(),
                     "frames from the bus were lost before they were read");
}

}  // namespace hilsense::bridges::can

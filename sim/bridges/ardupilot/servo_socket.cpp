#include "sim/bridges/ardupilot/servo_socket.h"

#include <cstring>

#include "sim/base/os/wait.h"

namespace hilsense::bridges::ardupilot {
namespace {

/// After a magic number, the rate that it hopes for, and the frame's number.
constexpr std::size_t first_servo = 8;

bool is_servo_packet(ByteSpan packet) {
  const auto magic = get<std::uint16_t>(packet, 0);
  const std::size_t servos = magic == 18458 ? 16 : magic == 29569 ? 32 : 0;
  return servos > 0 && packet.size() == first_servo + 2 * servos;
}

/// Pulses of 1,000 to 2,000 us become 0 to 1. An output that is off has none.
Controls controls_in(ByteSpan packet) {
  Controls controls;
  for (std::size_t i = 0; float& channel : controls.channels) {
    const auto pulse_us = get<std::uint16_t>(packet, first_servo + 2 * i++);
    channel = pulse_us == 0 ? 0 : static_cast<float>(pulse_us - 1000) / 1000;
    controls.is_armed |= channel > 0;
  }
  return controls;
}

}  // namespace

bool ServoSocket::has_packet(std::int64_t patience_ns) const {
  std::array watched{pollfd{socket_.get(), POLLIN, 0}};
  wait_for_any(watched, host_now_ns() + patience_ns);
  return watched[0].revents != 0;
}

std::optional<Controls> ServoSocket::receive(std::int64_t patience_ns) {
  constexpr int most_at_once = 64;
  for (int i = 0; i < most_at_once && has_packet(i == 0 ? patience_ns : 0); ++i) {
    if (std::optional<Controls> controls = read_packet()) return controls;
  }
  return std::nullopt;
}

std::optional<Controls> ServoSocket::read_packet() {
  std::array<std::uint8_t, 128> buffer{};
  sockaddr_storage sender{};
  socklen_t sender_bytes = sizeof sender;
  const ssize_t size = recvfrom(socket_.get(), buffer.data(), buffer.size(), 0,
                                reinterpret_cast<sockaddr*>(&sender), &sender_bytes);
  if (size < 0) return std::nullopt;
  const ByteSpan packet(buffer.data(), static_cast<std::size_t>(size));
  if (!is_servo_packet(packet)) {
    ++unreadable_;
    return std::nullopt;
  }
  const auto frame = get<std::uint32_t>(packet, 4);
  const bool is_same_peer = std::memcmp(&sender, &peer_, sizeof sender) == 0;
  if (is_same_peer && frame == frame_) {
    ++repeats_;
    send_reply();
    return std::nullopt;
  }
  if (!frame_) {
    session_.tell("connected");
  } else if (frame <= *frame_) {
    ++restarts_;
    session_.tell("ArduPilot has restarted");
  } else {
    missed_ += frame - *frame_ - 1;
  }
  peer_ = sender;
  peer_bytes_ = sender_bytes;
  frame_ = frame;
  reply_.clear();
  return controls_in(packet);
}

void ServoSocket::reply(std::string state) {
  reply_ = std::move(state);
  ++replies_;
  send_reply();
}

/// One that is lost is asked for again.
void ServoSocket::send_reply() {
  if (reply_.empty()) return;
  sendto(socket_.get(), reply_.data(), reply_.size(), 0, reinterpret_cast<sockaddr*>(&peer_),
         peer_bytes_);
}

void ServoSocket::tell_counts() const {
  session_.tell(std::to_string(replies_) + " states sent");
  session_.tell_count(repeats_, "servo packets came again");
  session_.tell_count(restarts_, "restart(s)");
  session_.tell_count(unreadable_, "datagrams were not servo packets");
  session_.tell_loss(missed_, "servo packets never came");
}

}  // namespace hilsense::bridges::ardupilot

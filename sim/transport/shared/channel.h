#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "sim/transport/shared/handshake.h"
#include "sim/transport/shared/record_streams.h"

namespace hilsense::shared {

/// Either end of the way that one client's requests take to the simulator, and their replies back.
class Channel {
 public:
  /// Given a large message's stream and size, it says whether it has read it all and made use of
  /// it.
  using Skim = std::function<bool(google::protobuf::io::ZeroCopyInputStream&, std::size_t)>;
  static constexpr std::size_t large_bytes = 16'000;

  /// The simulator's, with room for a few requests of that size. It welcomes the guest, or throws
  /// Unavailable.
  Channel(Listener::Guest& guest, std::size_t request_bytes);
  /// The client's. Throws Unavailable.
  explicit Channel(Admission admission);

  /// The largest message.
  std::size_t capacity() const { return outgoing_.capacity(); }
  /// False if there is no room.
  bool send(std::span<const std::byte> message);
  /// The same, serialised in place.
  bool send(const google::protobuf::MessageLite& message);
  /// Copies the next message, so that its sender cannot change it while it is being checked.
  /// It stays empty if `skim` took it, which may begin while it is being sent.
  /// Throws std::runtime_error if the queue is corrupt.
  bool receive(std::string& message, const Skim& skim = {});
  bool is_empty() const { return incoming_.is_empty(); }
  /// Whether the other end has taken all that was sent.
  bool is_read() const { return outgoing_.header().read == outgoing_.written(); }

  /// Has the socket become readable when something comes. Look once more before sleeping.
  void set_asleep(bool is_asleep) { incoming_.header().is_asleep = is_asleep ? 1 : 0; }
  const Descriptor& socket() const { return socket_; }

 private:
  v1::SharedWelcome layout_;
  Segment memory_;
  QueueWriter outgoing_;
  QueueReader incoming_;
  Descriptor socket_;
  std::uint64_t skimmed_ = UINT64_MAX;  // the position of the last message that it tried
};

}  // namespace hilsense::shared

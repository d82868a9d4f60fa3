#pragma once

#include <deque>

#include "sim/bridges/bytes.h"

namespace hilsense::bridges {

/// Messages on their way down a line. It reads no clock and writes nothing, but says which bytes
/// may leave when: each once it would have crossed a wire at the baud rate, with its start and stop
/// bits.
class Outbox {
 public:
  struct Message {
    Bytes bytes;
    std::int64_t earliest_ns = 0;
    int next_baud = 0;  // if not zero, the rate once this message has left
  };

  /// A `baud` of zero paces nothing.
  Outbox(int baud, std::size_t capacity_bytes) : baud_(baud), capacity_bytes_(capacity_bytes) {}

  int baud() const { return baud_; }
  bool is_empty() const { return messages_.empty(); }
  bool has_room(std::size_t bytes) const { return is_empty() || bytes_ + bytes <= capacity_bytes_; }

  /// False if there is no room for all of it.
  bool add(Message message);
  /// An answer to the peer, which goes before all data that have not begun to leave.
  bool add_reply(Message message);

  /// The bytes of the first message that may be written now.
  ByteSpan due(std::int64_t now_ns) const;
  /// When there will be about a millisecond's worth of those, or the rest of the message.
  std::int64_t next_due_ns() const;
  /// Gives whether that completed a message.
  bool mark_written(std::size_t bytes);
  /// The peer takes nothing now, and must get no burst for it later.
  void stall(std::int64_t now_ns) { wire_ns_ = now_ns; }
  /// Gives how many messages it held.
  std::size_t clear();

 private:
  std::int64_t start_ns() const { return std::max(wire_ns_, messages_.front().earliest_ns); }
  std::int64_t byte_ns() const;

  int baud_;
  std::size_t capacity_bytes_;
  std::deque<Message> messages_;
  std::size_t bytes_ = 0;
  std::size_t urgent_ = 0;    // messages at the front that no reply may pass
  std::size_t written_ = 0;   // of the first message
  std::int64_t wire_ns_ = 0;  // when the last byte written had crossed
};

}  // namespace hilsense::bridges

// A queue of records from one thread to one other, in any process. Neither end trusts the other:
// whatever it finds in the memory, it stays inside it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <hilsense/v1/shared.pb.h>

#include "sim/base/os/segment.h"
#include "sim/transport/shared/layout.h"

namespace hilsense::shared {

/// Adds a queue that holds `bytes` at `end` of a mailbox, and moves `end` past it.
void add_queue(v1::SharedWelcome& layout, std::size_t bytes, std::size_t& end);

/// Either end.
class Queue {
 public:
  /// Throws Unavailable if it does not lie within the mailbox.
  Queue(const Segment& mailbox, const v1::SharedWelcome::Queue& place);

  QueueHeader& header() const { return *header_; }
  /// The most that a record's `bytes` can be.
  std::size_t capacity() const { return (blocks_ - 1) * block_bytes - 2 * sizeof(Record); }

 protected:
  static std::size_t size_of(std::size_t bytes) {
    return sizeof(Record) + rounded_up(bytes, record_alignment);
  }
  std::atomic<std::uint32_t>& entry(std::uint64_t position) const {
    return table_[position / block_bytes % blocks_];
  }
  /// From `position` to the end of its block.
  std::span<std::byte> rest_of(std::uint32_t block, std::uint64_t position) const {
    return std::span(data_ + block % blocks_ * block_bytes, block_bytes)
        .subspan(position % block_bytes);
  }

  std::size_t blocks_;

 private:
  QueueHeader* header_;
  std::atomic<std::uint32_t>* table_;
  std::byte* data_;
};

/// It reuses the blocks that were read last, so the queue takes memory only for a backlog. It never
/// allocates or waits.
class QueueWriter : public Queue {
 public:
  QueueWriter(const Segment& mailbox, const v1::SharedWelcome::Queue& place);

  /// Whether a record with that many bytes fits.
  bool has_room(std::size_t bytes);
  /// There must be room.
  void write(Record record, std::span<const std::byte> bytes);
  /// The same in steps. `room_from` gives a block's worth of the record's bytes, and lets the
  /// reader see those before it.
  void open(const Record& record);
  std::span<std::byte> room_from(std::size_t offset);
  void close();
  /// For any thread.
  std::uint64_t written() const { return written_.load(std::memory_order_acquire); }

 private:
  void reclaim();
  void put(std::uint64_t position, std::span<const std::byte> bytes);

  Word written_ = 0;
  std::uint64_t record_end_ = 0;
  std::uint64_t first_block_ = 0;  // of the stream: those from here to `end_block_` are in use
  std::uint64_t end_block_ = 0;
  std::vector<std::uint32_t> used_;  // as the table, which the reader could change
  std::vector<std::uint32_t> unused_;
};

class QueueReader : public Queue {
 public:
  using Queue::Queue;

  bool is_empty() const { return header().written == read_; }
  std::uint64_t position() const { return read_; }
  /// The next record. Throws std::runtime_error if the writer broke the rules.
  std::optional<Record> peek();
  /// The next one even if it is still being written.
  std::optional<Record> peek_unfinished();
  /// A block's worth of that record's bytes, or none yet. The last come once it is finished.
  std::span<const std::byte> filled_from(const Record& record, std::size_t offset);
  /// Maps the blocks that it will usually read now, ahead of any deadline.
  void touch() const;
  /// Copies whatever lies where the next record will.
  void read_ahead(std::span<std::byte> bytes) const { get(read_, bytes); }
  /// Moves past that record, and copies its bytes unless `bytes` is empty.
  void take(const Record& record, std::span<std::byte> bytes);

 private:
  void get(std::uint64_t position, std::span<std::byte> bytes) const;

  std::uint64_t read_ = 0;
  std::uint64_t written_ = 0;
};

/// After a write: wakes the reader of `queue` through its socket, if it sleeps.
void ring(const Queue& queue, const Descriptor& socket);
/// After a sleep: reads the rings, and says whether the other end is still there.
bool take_rings(const Descriptor& socket);

}  // namespace hilsense::shared

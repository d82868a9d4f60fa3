// What two processes see of each other's memory. python/hilsense/shared.py repeats it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace hilsense::shared {

/// Rises with any change to this file. A client that has another uses the sockets.
inline constexpr std::uint32_t layout_version = 1;

using Word = std::atomic<std::uint64_t>;
static_assert(Word::is_always_lock_free);

/// A queue is this, then a table of blocks, and from the next page on those blocks. Its records are
/// one stream of bytes, whose n-th block lies where the table says at n modulo its length.
struct QueueHeader {
  alignas(128) Word written;  // bytes of the stream
  Word filled;  // if it is more, the same for a large record that is still being written
  alignas(128) Word read;
  Word borrowed_bytes;           // the sum of `lent_bytes` over all that was read
  alignas(128) Word is_asleep;   // the reader wants a byte on its socket when there is more
  alignas(128) Word keep_bytes;  // how much of the arenas the reader may hold at once
};

inline constexpr std::size_t block_bytes = 65'536;
/// Of records, and of the first array in each.
inline constexpr std::size_t record_alignment = 16;

/// Where a record's frame is.
enum class Place : std::uint8_t {
  queue,
  host,   // in a chunk of the arena
  device  // the message is in the queue, behind a DeviceArray for each array that it lacks
};

/// Its `bytes` follow it, and the message begins `skip` into them.
struct Record {
  std::uint32_t topic = 0;
  std::uint32_t skip = 0;
  std::uint64_t bytes = 0;
  /// Of a frame: the host time at which its topic's next is expected, or zero without a clock.
  std::int64_t next_ns = 0;
  /// Of a reserved topic: it comes after this much of the queue of frames.
  std::uint64_t after = 0;

  std::uint64_t generation = 0;  // odd, and higher each time that the chunk is filled
  std::uint64_t lent_offset = 0;
  std::uint64_t lent_bytes = 0;
  std::uint32_t chunk = 0;
  Place place = Place::queue;
  bool is_padded = false;
  std::uint16_t unused = 0;
};
static_assert(sizeof(QueueHeader) == 512 && sizeof(Record) == 64);

/// The `topic` of a record in the queue of reserved topics.
enum class Notice : std::uint32_t { describe, stats, end };

struct DeviceArray {
  std::uint64_t field;
  std::uint64_t offset;  // from the record's `lent_offset`
  std::uint64_t bytes;
};

/// One client's claim on one chunk. Each side writes its own word and then reads the other's, so at
/// least one of them sees the other: the simulator never refills what the client goes on to read.
struct Loan {
  Word taken;    // the client's: the generation that it holds, and one more once it is done
  Word revoked;  // the simulator's: the client may no longer take this generation, or an earlier
};

}  // namespace hilsense::shared

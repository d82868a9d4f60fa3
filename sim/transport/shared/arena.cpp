#include "sim/transport/shared/arena.h"

#include <algorithm>
#include <bit>
#include <map>

#include "sim/base/os/segment.h"

namespace hilsense::shared {
namespace {

constexpr std::size_t header_room_bytes = 1024;  // for the names of faults, and for alignment
constexpr std::size_t kept_per_topic = 2;        // a reader's latest frame, and its next
constexpr std::size_t computed_per_topic = 4;    // one for each window on a GPU

}  // namespace

std::size_t Arena::backlog_bytes(std::size_t window_bytes) {
  constexpr std::size_t windows = 8;
  return std::clamp<std::size_t>(windows * window_bytes, 64'000'000, 256'000'000);
}

// Each size gets the part of the queue that lasts it as long as the others' parts last them.
Arena::Arena(const std::vector<ReleaseRule>& rules, std::size_t queue_bytes,
             std::size_t first_number) {
  std::map<std::size_t, Shelf*> by_size;
  double bytes_per_ns = 0;
  std::size_t round_bytes = 0;
  for (const ReleaseRule& rule : rules) {
    Shelf*& shelf = shelf_of_.emplace_back();
    if (!rule.is_lent()) continue;
    const std::size_t bytes =
        rounded_up(rule.message_bytes + rule.samples + header_room_bytes, page_bytes);
    if (by_size[bytes] == nullptr) by_size[bytes] = &shelves_.emplace_back(Shelf{bytes});
    shelf = by_size[bytes];
    ++shelf->topics;
    shelf->bytes_per_ns += static_cast<double>(bytes) / rule.period_ns;
    bytes_per_ns += static_cast<double>(bytes) / rule.period_ns;
    round_bytes += bytes;
  }
  for (Shelf& shelf : shelves_) {
    const auto part_of = [&](std::size_t total) {
      return static_cast<std::size_t>(static_cast<double>(total) * shelf.bytes_per_ns /
                                      bytes_per_ns) /
             shelf.chunk_bytes;
    };
    shelf.most_out = part_of(queue_bytes);
    shelf.count = shelf.most_out + part_of(backlog_bytes(round_bytes)) +
                  (2 * kept_per_topic + computed_per_topic) * shelf.topics;
    shelf.offset = std::exchange(bytes_, bytes_ + shelf.count * shelf.chunk_bytes);
    shelf.first_number = first_number + std::exchange(chunks_, chunks_ + shelf.count);
  }
  keep_bytes_ = std::max(queue_bytes / 2, kept_per_topic * round_bytes);
}

void Arena::set_memory(std::byte* memory) {
  const std::scoped_lock lock(mutex_);
  memory_ = memory;
}

void Arena::prepare(std::size_t topic, std::size_t count, const Pin& pin) {
  const std::scoped_lock lock(mutex_);
  Shelf* shelf = shelf_of_[topic];
  if (shelf == nullptr || memory_ == nullptr) return;
  for (count = std::min(count, shelf->count - shelf->made.size()); count > 0; --count) {
    Chunk& chunk = add_chunk(*shelf);
    std::ranges::fill(chunk.bytes, std::byte{});
    chunk.pin = pin(chunk.bytes);
  }
}

Chunk& Arena::add_chunk(Shelf& shelf) {
  const std::size_t index = shelf.made.size();
  Chunk& chunk = shelf.made.emplace_back();
  chunk.offset = shelf.offset + index * shelf.chunk_bytes;
  chunk.bytes = {memory_ + chunk.offset, shelf.chunk_bytes};
  chunk.number = static_cast<std::uint32_t>(shelf.first_number + index);
  shelf.unused.push(index);
  return chunk;
}

ChunkRef Arena::lend(std::size_t topic, std::size_t bytes) {
  Shelf* shelf = shelf_of_[topic];
  if (shelf == nullptr || bytes > shelf->chunk_bytes) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (memory_ == nullptr) return nullptr;
  // With thousands of chunks out, a sweep for every frame would cost more than the frame.
  const bool is_exhausted = shelf->unused.empty() && shelf->made.size() == shelf->count;
  if (++shelf->lent_since_sweep > shelf->lent.size() / 64 || is_exhausted) sweep(*shelf);
  if (shelf->unused.empty() && shelf->made.size() < shelf->count) add_chunk(*shelf);
  if (shelf->unused.empty()) return nullptr;
  Chunk& chunk = shelf->made[shelf->unused.top()];
  shelf->unused.pop();
  chunk.generation += 2;
  chunk.is_lossless = false;
  chunk.is_out = false;
  return ChunkRef(shelf->lent.emplace_back(&chunk));
}

void Arena::sweep(Shelf& shelf) {
  shelf.lent_since_sweep = 0;
  std::vector<Chunk*> unread;
  std::size_t held = 0;
  for (Chunk* chunk : shelf.lent) {
    if (!chunk->is_out.load(std::memory_order_acquire)) continue;
    if (is_held(*chunk, false)) {
      ++held;
    } else if (chunk->readers != 0) {
      unread.push_back(chunk);
    }
  }
  // However much is held, readers that keep up must find their frames.
  const std::size_t most_unread = std::max({shelf.most_out - std::min(held, shelf.most_out),
                                            shelf.most_out / 2, kept_per_topic * shelf.topics});
  for (std::size_t i = 0; i + most_unread < unread.size(); ++i)
    is_held(*unread[i], !unread[i]->is_lossless);
  std::erase_if(shelf.lent, [&](const Chunk* chunk) {
    if (!chunk->is_out.load(std::memory_order_acquire) || chunk->readers != 0) return false;
    shelf.unused.push(chunk->number - shelf.first_number);
    return true;
  });
}

/// On the way it strikes out the readers that are done with it, and if it `revokes`, those too that
/// have not taken it yet.
bool Arena::is_held(Chunk& chunk, bool revokes) {
  bool is_taken = false;
  for (std::uint64_t rest = chunk.readers; rest != 0; rest &= rest - 1) {
    const int reader = std::countr_zero(rest);
    const std::uint64_t bit = std::uint64_t{1} << reader;
    Loan& loan = loans_.at(reader)[chunk.number];
    if (revokes) loan.revoked = chunk.generation;
    const std::uint64_t taken = loan.taken;
    if (taken == chunk.generation) {
      is_taken = true;
    } else if (taken > chunk.generation || revokes || (closed_readers_ & bit) != 0) {
      chunk.readers &= ~bit;
    }
  }
  return is_taken;
}

void Arena::add_reader(std::size_t reader, Loan* loans) {
  const std::scoped_lock lock(mutex_);
  loans_.at(reader) = loans;
  closed_readers_ &= ~(std::uint64_t{1} << reader);
}

void Arena::close_reader(std::size_t reader) {
  const std::scoped_lock lock(mutex_);
  closed_readers_ |= std::uint64_t{1} << reader;
}

void Arena::remove_reader(std::size_t reader) {
  const std::scoped_lock lock(mutex_);
  for (Shelf& shelf : shelves_) {
    for (Chunk* chunk : shelf.lent) chunk->readers &= ~(std::uint64_t{1} << reader);
  }
  loans_.at(reader) = nullptr;
}

}  // namespace hilsense::shared

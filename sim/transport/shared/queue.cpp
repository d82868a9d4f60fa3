#include "sim/transport/shared/queue.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <numeric>

#include <sys/socket.h>

namespace hilsense::shared {
namespace {

/// A reader that keeps up never gets beyond these.
constexpr std::size_t usual_blocks = 4;

std::size_t data_offset(std::size_t blocks) {
  return rounded_up(sizeof(QueueHeader) + blocks * sizeof(std::uint32_t), page_bytes);
}

}  // namespace

void add_queue(v1::SharedWelcome& layout, std::size_t bytes, std::size_t& end) {
  const std::size_t blocks = bytes / block_bytes + usual_blocks;
  v1::SharedWelcome::Queue& queue = *layout.add_queues();
  queue.set_offset(end);
  queue.set_blocks(blocks);
  end += data_offset(blocks) + blocks * block_bytes;
}

Queue::Queue(const Segment& mailbox, const v1::SharedWelcome::Queue& place)
    : blocks_(place.blocks()) {
  const std::size_t size = mailbox.bytes().size();
  if (blocks_ < usual_blocks || blocks_ > size || place.offset() > size ||
      place.offset() + data_offset(blocks_) + blocks_ * block_bytes > size)
    throw Unavailable("the simulator's mailbox is malformed");
  std::byte* start = mailbox.bytes().data() + place.offset();
  header_ = reinterpret_cast<QueueHeader*>(start);
  table_ = reinterpret_cast<std::atomic<std::uint32_t>*>(header_ + 1);
  data_ = start + data_offset(blocks_);
}

QueueWriter::QueueWriter(const Segment& mailbox, const v1::SharedWelcome::Queue& place)
    : Queue(mailbox, place), used_(blocks_), unused_(blocks_) {
  std::iota(unused_.rbegin(), unused_.rend(), 0);
  for (std::uint32_t block = 0; block < usual_blocks; ++block)
    std::ranges::fill(rest_of(block, 0), std::byte{});
  for (std::size_t block = 0; block < blocks_; ++block) entry(block * block_bytes) = 0;
}

bool QueueWriter::has_room(std::size_t bytes) {
  const auto fits = [&] {
    return written() + size_of(bytes) <= (first_block_ + blocks_) * block_bytes;
  };
  if (fits()) return true;
  reclaim();
  return fits();
}

void QueueWriter::write(Record record, std::span<const std::byte> bytes) {
  record.bytes = bytes.size();
  open(record);
  put(written() + sizeof record, bytes);
  close();
}

void QueueWriter::open(const Record& record) {
  const std::uint64_t end = record_end_ = written() + size_of(record.bytes);
  if (end > end_block_ * block_bytes) reclaim();
  for (; end > end_block_ * block_bytes; unused_.pop_back(), ++end_block_) {
    used_[end_block_ % blocks_] = unused_.back();
    entry(end_block_ * block_bytes).store(unused_.back(), std::memory_order_relaxed);
  }
  put(written(), std::as_bytes(std::span(&record, 1)));
}

std::span<std::byte> QueueWriter::room_from(std::size_t offset) {
  const std::uint64_t position = written() + sizeof(Record) + offset;
  if (offset > 0) header().filled.store(position, std::memory_order_release);
  return rest_of(used_[position / block_bytes % blocks_], position);
}

void QueueWriter::close() {
  const std::uint64_t end = record_end_;
  written_.store(end, std::memory_order_release);
  header().written = end;
  // The next record will not have to wait for its lines, which the reader last had.
  const std::span<std::byte> next = rest_of(used_[end / block_bytes % blocks_], end);
  for (std::size_t at = 64; at < std::min<std::size_t>(next.size(), 384); at += 64)
    __builtin_prefetch(&next[at], 1);
}

void QueueWriter::reclaim() {
  const std::uint64_t read = std::min(header().read.load(std::memory_order_acquire), written());
  for (; first_block_ < read / block_bytes; ++first_block_)
    unused_.push_back(used_[first_block_ % blocks_]);
}

void QueueWriter::put(std::uint64_t position, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const std::span<std::byte> room = rest_of(used_[position / block_bytes % blocks_], position);
    const std::size_t part = std::min(room.size(), bytes.size());
    std::copy_n(bytes.begin(), part, room.begin());
    bytes = bytes.subspan(part);
    position += part;
  }
}

void QueueReader::touch() const {
  for (std::uint32_t block = 0; block < usual_blocks; ++block) shared::touch(rest_of(block, 0));
}

std::optional<Record> QueueReader::peek() {
  if (written_ == read_) written_ = header().written.load(std::memory_order_acquire);
  if (written_ == read_) return std::nullopt;
  Record record;
  get(read_, std::as_writable_bytes(std::span(&record, 1)));
  if (record.bytes > capacity() || record.skip > record.bytes ||
      size_of(record.bytes) > written_ - read_ || written_ - read_ > blocks_ * block_bytes)
    throw std::runtime_error("a queue in shared memory is corrupt");
  return record;
}

std::optional<Record> QueueReader::peek_unfinished() {
  if (std::optional<Record> record = peek()) return record;
  if (header().filled.load(std::memory_order_acquire) <= read_) return std::nullopt;
  Record record;
  get(read_, std::as_writable_bytes(std::span(&record, 1)));
  return record.bytes <= capacity() ? std::optional(record) : std::nullopt;
}

std::span<const std::byte> QueueReader::filled_from(const Record& record, std::size_t offset) {
  const std::uint64_t position = read_ + sizeof record + offset;
  const std::size_t bytes =
      std::min<std::size_t>(block_bytes - position % block_bytes, record.bytes - offset);
  const bool is_filled =
      peek() || (offset + bytes < record.bytes &&
                 header().filled.load(std::memory_order_acquire) >= position + bytes);
  return rest_of(entry(position).load(std::memory_order_relaxed), position)
      .first(is_filled ? bytes : 0);
}

void QueueReader::take(const Record& record, std::span<std::byte> bytes) {
  get(read_ + sizeof record, bytes);
  read_ += size_of(record.bytes);
  header().read.store(read_, std::memory_order_release);
  // In a burst, the next records come from the writer's cache while this one is being used.
  const std::span<std::byte> next = rest_of(entry(read_).load(std::memory_order_relaxed), read_);
  for (std::size_t at = 0; at < std::min({next.size(), written_ - read_, std::size_t{768}});
       at += 64)
    __builtin_prefetch(&next[at]);
}

void QueueReader::get(std::uint64_t position, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const std::span<std::byte> rest =
        rest_of(entry(position).load(std::memory_order_relaxed), position);
    const std::size_t part = std::min(rest.size(), bytes.size());
    std::copy_n(rest.begin(), part, bytes.begin());
    bytes = bytes.subspan(part);
    position += part;
  }
}

void ring(const Queue& queue, const Descriptor& socket) {
  Word& is_asleep = queue.header().is_asleep;
  if (is_asleep != 0 && is_asleep.exchange(0) != 0)
    send(socket.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

bool take_rings(const Descriptor& socket) {
  std::array<char, 256> rings{};
  const ssize_t count = recv(socket.get(), rings.data(), rings.size(), MSG_DONTWAIT);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

}  // namespace hilsense::shared

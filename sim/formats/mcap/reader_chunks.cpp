// Reads, checks and sorts one chunk.
#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/formats/mcap/compression.h"
#include "sim/formats/mcap/reader.h"

namespace hilsense::mcap {
namespace {

/// A chunk's fields ahead of its records.
struct ChunkHead {
  std::uint64_t size = 0;
  std::uint32_t crc = 0;
  void (*decompress)(std::string_view, std::span<char>) = nullptr;
  std::uint64_t stored_size = 0;
  std::uint64_t length = 0;  // of these fields, with the record's prefix
};

ChunkHead parse_head(std::string_view bytes) {
  Decoder fields(bytes);
  if (fields.opcode() != Opcode::chunk) throw Malformed("it is not where the index says");
  fields.bytes(3 * sizeof(std::uint64_t));  // its length and its times
  ChunkHead head{fields.number<std::uint64_t>(), fields.number<std::uint32_t>()};
  const std::string_view compression = fields.string();
  if (compression == "zstd") head.decompress = decompress_zstd;
  if (compression == "lz4") head.decompress = decompress_lz4;
  if (head.decompress == nullptr && !compression.empty())
    throw Malformed("its compression is " + in_quotes(compression) + ", not zstd or lz4");
  head.stored_size = fields.number<std::uint64_t>();
  head.length = bytes.size() - fields.rest().size();
  return head;
}

std::vector<Message> messages_in(std::string_view records, const ChunkPlace& place) {
  std::vector<Message> messages;
  for_each_record(records, [&](Opcode opcode, Decoder body) {
    if (opcode == Opcode::invalid) throw Malformed("it holds something other than records");
    if (opcode != Opcode::message) return;
    Message message{body.number<std::uint16_t>(),
                    body.number<std::uint32_t>(),
                    body.number<std::uint64_t>(),
                    {}};
    body.number<std::uint64_t>();  // the publish time
    message.data = body.rest();
    if (message.log_time < place.start_time || message.log_time > place.end_time)
      throw Malformed("it holds a message from outside its span of time");
    messages.push_back(message);
  });
  if (!std::ranges::is_sorted(messages, {}, &Message::log_time))
    std::ranges::stable_sort(messages, {}, &Message::log_time);
  return messages;
}

}  // namespace

OpenChunk Reader::open(const ChunkPlace& place, std::uint64_t most_bytes) const {
  try {
    return unpack(place, most_bytes);
  } catch (const Malformed& problem) {
    throw error_at(place.offset, fmt::format("cannot read this chunk: {}", problem.what()));
  }
}

OpenChunk Reader::unpack(const ChunkPlace& place, std::uint64_t most_bytes) const {
  constexpr std::uint64_t most_head_bytes = 128;
  const ChunkHead head =
      parse_head(read(place.offset, std::min(place.length, most_head_bytes), most_head_bytes));
  if (head.stored_size > place.length - head.length ||
      (head.decompress == nullptr && head.stored_size != head.size))
    throw Malformed("its lengths disagree");
  if (const std::uint64_t size = std::max(head.size, head.stored_size); size > most_bytes) {
    throw Malformed(fmt::format("it claims {}, and the limit is {}", format_bytes(size),
                                format_bytes(most_bytes)));
  }

  // Left uninitialised, so that a false claim touches no memory.
  OpenChunk chunk;
  chunk.storage = std::make_unique_for_overwrite<char[]>(head.size);
  const std::span<char> records(chunk.storage.get(), head.size);
  if (head.decompress != nullptr) {
    head.decompress(read(place.offset + head.length, head.stored_size, most_bytes), records);
  } else {
    source_.read(place.offset + head.length, records);
  }
  chunk.records = {records.data(), records.size()};
  if (head.crc != 0 && head.crc != crc32_of(chunk.records))
    throw Malformed("its checksum is wrong");
  chunk.messages = messages_in(chunk.records, place);
  return chunk;
}

}  // namespace hilsense::mcap

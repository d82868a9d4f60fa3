// Finds a file's channels and chunks. What is in a chunk is the business of reader_chunks.cpp.
#include "sim/formats/mcap/reader.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/formats/mcap/compression.h"

namespace hilsense::mcap {
namespace {

constexpr std::uint64_t most_record_bytes = 1'000'000;  // of a header, a channel or metadata
constexpr std::uint64_t most_summary_bytes = 256'000'000;
constexpr std::size_t most_topic_bytes = 1024;
constexpr std::size_t most_metadata_values = 100;

}  // namespace

Reader::Reader(Source source) : source_(std::move(source)) {
  if (source_.size < magic.size() || read(0, magic.size(), magic.size()) != magic)
    throw InputError(name() + (source_.size == 0 ? ": it is empty" : ": this is not an MCAP file"));
  walk();
  if (!topics_.empty()) return;
  // Other writers put their channels into the chunks.
  for (const ChunkPlace& place : chunks_) {
    const OpenChunk chunk = open(place, usual_chunk_limit);
    try {
      for_each_record(chunk.records, [this](Opcode opcode, Decoder body) {
        if (opcode == Opcode::schema) take_schema(body);
        if (opcode == Opcode::channel) take_channel(body);
      });
    } catch (const Malformed& problem) {
      throw error_at(place.offset, problem.what());
    }
  }
}

std::string Reader::metadata(const std::string& name, const std::string& key) const {
  const auto found = metadata_.find({name, key});
  return found == metadata_.end() ? "" : found->second;
}

std::pair<std::string, std::string> Reader::type_of(std::uint16_t channel) const {
  const auto found = encodings_.find(channel);
  if (found == encodings_.end()) return {};
  const auto schema = schema_names_.find(found->second.first);
  return {schema == schema_names_.end() ? "" : schema->second, found->second.second};
}

InputError Reader::error_at(std::uint64_t offset, std::string_view cause) const {
  return InputError(fmt::format("{}: offset {}: {}", name(), offset, cause));
}

std::string Reader::read(std::uint64_t offset, std::uint64_t count,
                         std::uint64_t most_bytes) const {
  if (offset > source_.size || count > source_.size - offset)
    throw Malformed("a length runs past the end of the file");
  if (count > most_bytes) {
    throw Malformed(fmt::format("a record takes {}, and the limit is {}", format_bytes(count),
                                format_bytes(most_bytes)));
  }
  std::string bytes(count, '\0');
  source_.read(offset, bytes);
  return bytes;
}

void Reader::walk() {
  for (std::uint64_t offset = magic.size(); source_.size - offset >= prefix_bytes;) {
    const std::string prefix = read(offset, prefix_bytes, prefix_bytes);
    Decoder fields(prefix);
    const Opcode opcode = fields.opcode();
    const auto length = fields.number<std::uint64_t>();
    if (length > source_.size - offset - prefix_bytes) return;  // it was cut off here
    try {
      if (!take_record(opcode, offset, length)) return;
    } catch (const Malformed& problem) {
      throw error_at(offset, problem.what());
    }
    offset += prefix_bytes + length;
  }
}

bool Reader::take_record(Opcode opcode, std::uint64_t offset, std::uint64_t length) {
  const auto body = [&](std::uint64_t count) {
    return read(offset + prefix_bytes, std::min(count, length), most_record_bytes);
  };
  switch (opcode) {
    case Opcode::header:
      profile_ = Decoder(body(length)).string();
      return true;
    case Opcode::schema:
      take_schema(Decoder(body(most_record_bytes)));
      return true;
    case Opcode::channel:
      take_channel(Decoder(body(length)));
      return true;
    case Opcode::metadata:
      if (chunks_.empty() && length <= most_record_bytes) take_metadata(Decoder(body(length)));
      return true;
    case Opcode::chunk: {
      if (chunks_.empty() && take_summary()) return false;
      const std::string times = body(2 * sizeof(std::uint64_t));
      Decoder fields(times);
      chunks_.push_back({fields.number<std::uint64_t>(), fields.number<std::uint64_t>(), offset,
                         prefix_bytes + length});
      return true;
    }
    case Opcode::message:
      throw Malformed("a message lies outside any chunk; 'mcap compress' rewrites such a file");
    case Opcode::data_end:
      is_finished_ = true;
      return false;
    default:
      return opcode != Opcode::invalid;  // a power cut can leave a tail of zeros
  }
}

void Reader::take_schema(Decoder body) {
  const auto id = body.number<std::uint16_t>();
  schema_names_[id] = body.string().substr(0, most_topic_bytes);
}

void Reader::take_channel(Decoder body) {
  const auto id = body.number<std::uint16_t>();
  const auto schema = body.number<std::uint16_t>();
  const std::string_view topic = body.string();
  if (topic.size() > most_topic_bytes)
    throw Malformed(fmt::format("a topic may have {} bytes at most", most_topic_bytes));
  topics_[id] = topic;
  encodings_[id] = {schema, std::string(body.string().substr(0, most_topic_bytes))};
}

void Reader::take_metadata(Decoder body) {
  const std::string name(body.string());
  for (Decoder pairs(body.string());
       !pairs.rest().empty() && metadata_.size() < most_metadata_values;) {
    const std::string key(pairs.string());
    metadata_[{name, key}] = pairs.string();
  }
}

/// False if there is none or it is damaged. The data may be sound all the same.
bool Reader::take_summary() try {
  constexpr std::uint64_t crc_bytes = 4;
  constexpr std::uint64_t tail_bytes = prefix_bytes + footer_body_bytes + magic.size();
  const std::string tail = read(source_.size - tail_bytes, tail_bytes, tail_bytes);
  Decoder footer(tail);
  if (!tail.ends_with(magic) || footer.opcode() != Opcode::footer) return false;
  Decoder fields(footer.body());
  const auto start = fields.number<std::uint64_t>();
  fields.number<std::uint64_t>();  // where its groups are listed
  const auto crc = fields.number<std::uint32_t>();
  if (start == 0 || start > source_.size - tail_bytes) return false;
  const std::string summary = read(start, source_.size - magic.size() - start, most_summary_bytes);
  if (crc != 0 && crc != crc32_of({summary.data(), summary.size() - crc_bytes})) return false;

  std::vector<ChunkPlace> places;
  std::uint64_t covered = 0;  // an index that names one chunk many times would multiply the work
  std::optional<std::pair<std::uint64_t, std::uint64_t>> closing;  // its offset and length
  for_each_record(summary, [&](Opcode opcode, Decoder body) {
    if (opcode == Opcode::metadata_index)
      closing = {body.number<std::uint64_t>(), body.number<std::uint64_t>()};
    if (opcode == Opcode::schema) take_schema(body);
    if (opcode == Opcode::channel) take_channel(body);
    if (opcode != Opcode::chunk_index) return;
    const auto next = [&] { return body.number<std::uint64_t>(); };
    const ChunkPlace place{next(), next(), next(), next()};
    if (place.offset < covered || place.offset > start || place.length > start - place.offset)
      throw Malformed("the index is out of order");
    covered = place.offset + place.length;
    places.push_back(place);
  });
  if (closing && closing->second <= most_record_bytes) {
    const std::string bytes = read(closing->first, closing->second, most_record_bytes);
    if (Decoder record(bytes); record.opcode() == Opcode::metadata)
      take_metadata(Decoder(record.body()));
  }
  chunks_ = std::move(places);
  is_finished_ = !chunks_.empty();
  return is_finished_;
} catch (const Malformed&) {
  return false;
}

}  // namespace hilsense::mcap

#pragma once

#include <memory>

#include "sim/base/errors.h"
#include "sim/formats/mcap/decoder.h"
#include "sim/formats/mcap/source.h"

namespace hilsense::mcap {

/// Where a chunk's record lies, and the first and last log time in it.
struct ChunkPlace {
  std::uint64_t start_time = 0;
  std::uint64_t end_time = 0;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

struct OpenChunk {
  std::unique_ptr<char[]> storage;
  std::string_view records;       // in the storage
  std::vector<Message> messages;  // by log time, and otherwise as written
};

/// Reads a chunked MCAP file, finished or not. It believes no length that the file states: each is
/// checked against the bytes that exist, and against a limit, before anything is allocated. Every
/// fault is an InputError that names the offset.
class Reader {
 public:
  /// The most that a chunk may hold, unless the caller knows of larger messages.
  static constexpr std::uint64_t usual_chunk_limit = 64'000'000;

  /// Uses the index where there is a sound one, and otherwise walks from record to record.
  explicit Reader(Source source);

  const std::string& name() const { return source_.name; }
  const std::string& profile() const { return profile_; }
  /// The topic of each channel.
  const std::map<std::uint16_t, std::string>& topics() const { return topics_; }
  /// The name of a channel's schema, and how its messages are encoded. Empty where it is unknown.
  std::pair<std::string, std::string> type_of(std::uint16_t channel) const;
  /// From the metadata records ahead of the first chunk, and the last one in the index; empty if
  /// there is no such value.
  std::string metadata(const std::string& name, const std::string& key) const;
  /// In the order of the file. A chunk that was cut off is not among them.
  const std::vector<ChunkPlace>& chunks() const { return chunks_; }
  /// False if its writer never got to the end.
  bool is_finished() const { return is_finished_; }

  OpenChunk open(const ChunkPlace& place, std::uint64_t most_bytes) const;

 private:
  std::string read(std::uint64_t offset, std::uint64_t count, std::uint64_t most_bytes) const;
  void walk();
  /// False once there is no need to walk on.
  bool take_record(Opcode opcode, std::uint64_t offset, std::uint64_t length);
  void take_schema(Decoder body);
  void take_channel(Decoder body);
  void take_metadata(Decoder body);
  bool take_summary();
  OpenChunk unpack(const ChunkPlace& place, std::uint64_t most_bytes) const;
  InputError error_at(std::uint64_t offset, std::string_view cause) const;

  Source source_;
  std::string profile_;
  std::map<std::uint16_t, std::string> topics_;
  std::map<std::uint16_t, std::pair<std::uint16_t, std::string>> encodings_;  // with the schema
  std::map<std::uint16_t, std::string> schema_names_;
  std::map<std::pair<std::string, std::string>, std::string> metadata_;
  std::vector<ChunkPlace> chunks_;
  bool is_finished_ = false;
};

}  // namespace hilsense::mcap
